#include "ir/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/interning.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::ir {
namespace {

void check_argument_lists(const std::vector<Action>& actions, const std::string& other_cure) {
  uint64_t total = 0;
  for (const Action& action : actions) {
    total = saturating_add(total, count_argument_lists(action.effect->parameters));
    if (total <= limits::argument_lists) continue;
    throw InputError(action.effect->span,
                     fmt::format("with '{}' there are more argument lists than the limit of {}", action.effect->name,
                                 with_commas(limits::argument_lists)),
                     "use smaller types, or choose the arguments in several steps" + other_cure);
  }
}

}  // namespace

bool Fairness::Alternative::names_a_member_of(const Action& its_action) const {
  const auto names_one = [&](const std::vector<Argument>& list) {
    for (size_t i = 0; i < list.size(); ++i) {
      if (its_action.member(i) != nullptr && (list[i].constant != nullptr || list[i].bound_name)) return true;
    }
    return false;
  };
  return names_one(arguments) || std::ranges::any_of(excepted, names_one);
}

void lay_out(Model& model, bool may_intern_arguments) {
  model.state_bits = 0;
  for (const bool history : {false, true}) {
    model.machine_bits = model.state_bits;
    for (Variable* variable : model.state) {
      if (variable->history != history) continue;
      variable->offset = model.state_bits;
      model.state_bits += variable->type->bits;
      if (model.state_bits <= limits::value_bits) continue;
      throw InputError(variable->span, fmt::format("with '{}' a state is wider than the limit of {} bits",
                                                   variable->name, with_commas(limits::value_bits)));
    }
  }
  check_argument_lists(model.starts, "");
  if (may_intern_arguments) return intern_argument_lists(model);
  check_argument_lists(model.actions, "; 'walk --cover pairwise' and 'test --monkey' can take a .vet model as it is");
}

const Variable* root_of(const Node& place) {
  if (place.op == Op::Read) return place.variable;
  const bool unwraps = place.op == Op::Convert && place[0].type->is(Type::Kind::Optional) &&
                       place[0].type->element == place.type && !place.type->is_scalar();
  return place.op == Op::Index || place.op == Op::Field || unwraps ? root_of(place[0]) : nullptr;
}

const Node& unconverted(const Node& node) { return node.op == Op::Convert ? unconverted(node[0]) : node; }

const Node* yielded_by(const Node& statement) {
  if (statement.op == Op::Yield) return statement.args[0];
  for (const Node* part : statement.args) {
    if (const Node* element = part->type == nullptr ? yielded_by(*part) : nullptr) return element;
  }
  return nullptr;
}

bool are_same_operation(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.number == b.number && a.packed == b.packed && a.variable == b.variable &&
         a.function == b.function;
}

bool are_same(const Node& a, const Node& b) {
  const auto same = [](const Node* x, const Node* y) { return are_same(*x, *y); };
  return &a == &b || (are_same_operation(a, b) && std::ranges::equal(a.args, b.args, same));
}

uint64_t count_argument_lists(std::span<const Variable* const> parameters) {
  uint64_t lists = 1;
  for (const Variable* parameter : parameters) lists = saturating_multiply(lists, parameter->type->count);
  return lists;
}

void add_callees(const Node& code, std::vector<const Function*>& functions) {
  for_each_node(code, [&](const Node& node) {
    if (node.function != nullptr) functions.push_back(node.function);
  });
}

std::vector<const Function*> with_callees(std::vector<const Function*> roots) {
  std::vector<const Function*> ordered;
  // False while a function's callees are on the stack. That is a vector, because a chain of calls may be very long.
  std::map<const Function*, bool> listed;
  while (!roots.empty()) {
    const Function* function = roots.back();
    const auto [entry, is_new] = listed.emplace(function, false);
    if (is_new) {
      for_each_node(*function->body, [&](const Node& node) {
        if (node.function != nullptr && !listed.contains(node.function)) roots.push_back(node.function);
      });
      continue;
    }
    if (!std::exchange(entry->second, true)) ordered.push_back(function);
    roots.pop_back();
  }
  return ordered;
}

void for_each_node_and_callee(const Node& node, const std::function<void(const Node&)>& visit) {
  for_each_node(node, visit);
  std::vector<const Function*> callees;
  add_callees(node, callees);
  for (const Function* callee : with_callees(std::move(callees))) for_each_node(*callee->body, visit);
}

}  // namespace vervet::ir
