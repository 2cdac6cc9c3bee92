#include "ir/model.hpp"

#include <fmt/core.h>

#include <map>

#include "ir/builder.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::ir {
namespace {

class EffectFinder {
 public:
  explicit EffectFinder(Function& function) : function_(function) {}

  void visit(const Node& node) {
    switch (node.op) {
      case Op::Read:
        if (node.variable->storage == Variable::Storage::State) function_.reads.insert(node.variable);
        break;
      case Op::Let:
        if (node.variable->storage == Variable::Storage::Reference) aliases_[node.variable] = root_of(node[0]);
        break;
      case Op::Assign:
      case Op::Push:
      case Op::Remove:
      case Op::Sort: note_write(node[0]); break;
      case Op::Call: note_call(node); break;
      case Op::Return:
        if (!node.args.empty()) returned_ = returned_.value_or(bounds_of(node[0])).hull(bounds_of(node[0]));
        break;
      default: break;
    }
  }
  Interval returned() const { return returned_.value_or(Interval{}); }

 private:
  void note_write(const Node& place) {
    const Variable* root = root_of(place);
    while (aliases_.contains(root)) root = aliases_[root];
    if (root == nullptr) return;
    if (root->storage == Variable::Storage::State) function_.writes.insert(root);
    if (root->storage == Variable::Storage::Reference) function_.written_references.insert(root);
  }

  void note_call(const Node& call) {
    const Function& callee = *call.function;
    function_.recursive |= &callee == &function_;
    if (&callee != &function_ && called_.insert(&callee).second) {
      function_.reads.insert(callee.reads.begin(), callee.reads.end());
      function_.writes.insert(callee.writes.begin(), callee.writes.end());
    }
    for (size_t i = 0; i < call.args.size(); ++i) {
      if (callee.written_references.contains(callee.parameters[i])) note_write(call[i]);
    }
  }

  Function& function_;
  std::map<const Variable*, const Variable*> aliases_;
  std::set<const Function*> called_;
  std::optional<Interval> returned_;
};

void check_argument_lists(const std::vector<Action>& actions) {
  uint64_t total = 0;
  for (const Action& action : actions) {
    total = saturating_add(total, count_argument_lists(action.effect->parameters));
    if (total <= limits::argument_lists) continue;
    throw InputError(action.effect->span,
                     fmt::format("with '{}' there are more argument lists than the limit of {}", action.effect->name,
                                 with_commas(limits::argument_lists)),
                     "use smaller types, or choose the arguments in several steps");
  }
}

}  // namespace

void define(Function& function, const Node* body) {
  function.body = body;
  function.ending = {.span = function.span, .text = function.name};
  EffectFinder finder(function);
  const auto visit = [&](const Node& node) { finder.visit(node); };
  for_each_node(*body, visit);
  // Only now is it known whether a call to itself assigns to its arguments.
  for (size_t known = 0; function.recursive && known < function.written_references.size();) {
    known = function.written_references.size();
    for_each_node(*body, visit);
  }
  function.result_bounds = finder.returned();
}

void lay_out(Model& model) {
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
  check_argument_lists(model.starts);
  check_argument_lists(model.actions);
}

const Variable* root_of(const Node& place) {
  if (place.op == Op::Read) return place.variable;
  const bool unwraps = place.op == Op::Convert && place[0].type->is(Type::Kind::Optional) &&
                       place[0].type->element == place.type && !place.type->is_scalar();
  return place.op == Op::Index || place.op == Op::Field || unwraps ? root_of(place[0]) : nullptr;
}

uint64_t count_argument_lists(std::span<const Variable* const> parameters) {
  uint64_t lists = 1;
  for (const Variable* parameter : parameters) lists = saturating_multiply(lists, parameter->type->count);
  return lists;
}

}  // namespace vervet::ir
