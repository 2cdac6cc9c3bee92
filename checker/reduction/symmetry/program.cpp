#include "reduction/symmetry/program.hpp"

#include <algorithm>

#include "ir/builder.hpp"

namespace vervet::symmetry {
namespace {

using ir::Type;
using Kind = Type::Kind;
using Storage = Variable::Storage;

bool always_converts(const Type& from, ir::Interval values, const Type& to) {
  if (&from == &to || from.is(Kind::Nothing)) return true;
  if (to.is(Kind::Optional)) return always_converts(*from.required(), values, *to.element);
  if (from.is(Kind::Integer)) return to.values.contains(values.within(from.values));
  return to.is(Kind::Union) && member_index(to, &from);
}

/// Leaves out what its arguments and its callee do.
bool can_fail_itself(const Node& node) {
  switch (node.op) {
    case Op::Convert: return !always_converts(*node[0].type, bounds_of(node[0]), *node.type);
    case Op::Index: return !node[0].type->is(Kind::Array) || !node[0].type->index->values.contains(bounds_of(node[1]));
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return !bound(node.op, bounds_of(node[0]), bounds_of(node[1]));
    case Op::Collect: return !node.type->is(Kind::Set);
    case Op::ForRange: return bounds_of(node[2]).contains(0);
    default: break;
  }
  constexpr std::array safe{Op::Literal,  Op::Read,     Op::Field,   Op::Make,   Op::Tabulate,     Op::Not,
                            Op::And,      Op::Or,       Op::Implies, Op::Choose, Op::Minimum,      Op::Maximum,
                            Op::Length,   Op::Contains, Op::Union,   Op::Subset, Op::Intersection, Op::Difference,
                            Op::IsMember, Op::Occupied, Op::Call,    Op::Old,    Op::Took,         Op::Argument,
                            Op::Result,   Op::All,      Op::Any,     Op::Block,  Op::Let,          Op::Assign,
                            Op::If,       Op::ForType,  Op::ForEach, Op::Break,  Op::Return,       Op::Yield};
  return !is_comparison(node.op) && std::ranges::count(safe, node.op) == 0;
}

bool ends_with_return(const Node& statement) {
  if (statement.op == Op::Block) return !statement.args.empty() && ends_with_return(*statement.args.back());
  if (statement.op == Op::If) return ends_with_return(statement[1]) && ends_with_return(statement[2]);
  return statement.op == Op::Return;
}

template <class Compare>
bool match(const Node& a, const Node& b, const Compare& compare) {
  return &a == &b ||
         (a.op == b.op && a.type == b.type && a.number == b.number && a.packed == b.packed &&
          a.variable == b.variable && a.function == b.function &&
          std::ranges::equal(a.args, b.args, [&](const Node* x, const Node* y) { return compare(*x, *y); }));
}

}  // namespace

const Node& unconverted(const Node& node) { return node.op == Op::Convert ? unconverted(node[0]) : node; }

const Variable* variable_read_by(const Node& node) {
  return unconverted(node).op == Op::Read ? unconverted(node).variable : nullptr;
}

void for_each_node_and_callee(const Node& node, const std::function<void(const Node&)>& visit) {
  std::set<const ir::Function*> seen;
  for (std::vector pending{&node}; !pending.empty();) {
    const Node* tree = pending.back();
    pending.pop_back();
    for_each_node(*tree, [&](const Node& part) {
      visit(part);
      if (part.function != nullptr && seen.insert(part.function).second) pending.push_back(part.function->body);
    });
  }
}

bool are_same(const Node& a, const Node& b) { return match(a, b, are_same); }

Program::Program(const ir::Model& model, std::span<const size_t> properties) {
  for (const ir::Action& action : model.actions) {
    bodies_.push_back(action.guard);
    add_function(action.effect);
    for (const ir::Function* hook : action.hooks) add_function(hook);
  }
  const auto add_atom = [&](const Formula& atom) {
    add_function(model.predicates[number_of(atom.predicate)].function);
  };
  for (const size_t index : properties) {
    model.properties[index].formula.for_each_atom(add_atom);
    if (const auto& trigger = model.properties[index].trigger) trigger->for_each_atom(add_atom);
    for (const Formula& trigger : model.properties[index].triggers) trigger.for_each_atom(add_atom);
  }
  // The list grows on the way.
  for (size_t done = 0; done < bodies_.size();) add_body(bodies_[done++]);
}

void Program::add_function(const ir::Function* function) {
  if (functions_.insert(function).second) bodies_.push_back(function->body);
}

void Program::add_body(const Node* body) {
  const auto bind = [&](const Variable* variable, const Node& value) {
    if (variable->storage == Storage::Reference) roots_.emplace(variable, root_of(value));
  };
  for_each_node(*body, [&](const Node& node) {
    if (node.op == Op::Let && node.variable->storage != Storage::Mutable) {
      const Node*& definition = definitions_.emplace(node.variable, node.args[0]).first->second;
      if (definition != nullptr && !are_same(*definition, node[0])) definition = nullptr;
      bind(node.variable, node[0]);
    }
    has_trials_ |= node.op == Op::Trial;
    if (node.op != Op::Call) return;
    calls_.emplace_back(&node, body);
    add_function(node.function);
    for (size_t i = 0; i < node.args.size(); ++i) bind(node.function->parameters[i], node[i]);
  });
}

const Node* Program::definition_of(const Variable* variable) const {
  const auto found = definitions_.find(variable);
  return found != definitions_.end() ? found->second : nullptr;
}

std::set<const Variable*> Program::referents_of(const Variable* variable) const {
  std::set found{variable};
  for (std::vector pending{variable}; !pending.empty();) {
    auto [root, end] = roots_.equal_range(pending.back());
    for (pending.pop_back(); root != end; ++root) {
      if (root->second != nullptr && found.insert(root->second).second) pending.push_back(root->second);
    }
  }
  return found;
}

bool Program::are_alike(const Node& a, const Node& b) const {
  if (are_same(a, b)) return true;
  if (const Node* definition = a.op == Op::Read ? definition_of(a.variable) : nullptr) return are_alike(*definition, b);
  if (const Node* definition = b.op == Op::Read ? definition_of(b.variable) : nullptr) return are_alike(a, *definition);
  return match(a, b, [&](const Node& x, const Node& y) { return are_alike(x, y); });
}

bool Program::can_fail(const Node& node) const {
  return can_fail_itself(node) || (node.function != nullptr && can_fail(*node.function)) ||
         std::ranges::any_of(node.args, [&](const Node* argument) { return can_fail(*argument); });
}

bool Program::can_fail(const ir::Function& function) const {
  // A function that calls itself finds this first answer, which is right, because it may run out of stack.
  const auto [known, is_new] = failing_.emplace(&function, true);
  if (is_new)
    known->second = (function.result != nullptr && !ends_with_return(*function.body)) || can_fail(*function.body);
  return known->second;
}

}  // namespace vervet::symmetry
