#include "codegen/argument_solver.hpp"

#include <algorithm>
#include <utility>

#include "codegen/kernels.hpp"
#include "ir/analysis/may_fail.hpp"
#include "ir/builder.hpp"
#include "ir/limits.hpp"

namespace vervet::codegen {
namespace {

constexpr uint64_t many_values = 256;

bool reads_any(const ir::Node& code, std::span<const ir::Variable* const> parameters) {
  bool reads = false;
  for_each_node(code, [&](const ir::Node& node) { reads |= std::ranges::count(parameters, node.variable) > 0; });
  return reads;
}

struct Equation {
  const ir::Variable* parameter = nullptr;
  const ir::Node* value = nullptr;
};

/// Moves the terms of a sum to the other side, until only a parameter is left.
Equation isolate(ir::Builder& build, const ir::Node& side, const ir::Node& value,
                 std::span<const ir::Variable* const> parameters) {
  if (!side.type->is(ir::Type::Kind::Integer) || !value.type->is(ir::Type::Kind::Integer) ||
      reads_any(value, parameters))
    return {};
  if (side.op == ir::Op::Read && reads_any(side, parameters) && side.type->count >= many_values)
    return {side.variable, &value};
  if ((side.op != ir::Op::Add && side.op != ir::Op::Subtract) || ir::may_fail(side)) return {};
  const bool is_in_first = reads_any(side[0], parameters);
  if (is_in_first == reads_any(side[1], parameters)) return {};
  const ir::Node* term = side.args[is_in_first ? 1 : 0];
  const ir::Node* rest = side.op == ir::Op::Add ? build.arithmetic(ir::Op::Subtract, value.span, &value, term)
                         : is_in_first          ? build.arithmetic(ir::Op::Add, value.span, &value, term)
                                                : build.arithmetic(ir::Op::Subtract, value.span, term, &value);
  return isolate(build, side[is_in_first ? 0 : 1], *rest, parameters);
}

Equation equation_in(ir::Builder& build, const ir::Node& condition, std::span<const ir::Variable* const> parameters) {
  if (condition.op != ir::Op::Equal) return {};
  const Equation left = isolate(build, condition[0], condition[1], parameters);
  return left.parameter != nullptr ? left : isolate(build, condition[1], condition[0], parameters);
}

}  // namespace

std::unique_ptr<ArgumentSolver> ArgumentSolver::for_action(ir::Model& model, const ir::Action& action,
                                                           const Compile& compile) {
  const std::span parameters(action.effect->parameters);
  if (action.interned || action.guard->has_effects || ir::count_argument_lists(parameters) < many_values)
    return nullptr;
  ir::Nodes conjuncts;
  add_conjuncts(action.guard, conjuncts);
  // What comes first and needs no argument may keep the value from being an error.
  ir::Nodes before;
  ir::Builder build(model);
  for (const ir::Node* condition : conjuncts) {
    const auto [parameter, value] = equation_in(build, *condition, parameters);
    if (parameter == nullptr) {
      // An argument that does not fit must not be skipped where it would have been an error.
      if (ir::may_fail(*condition) && reads_any(*condition, parameters)) return nullptr;
      if (!reads_any(*condition, parameters)) before.push_back(condition);
      continue;
    }
    const ir::Type* integer = build.types().integer();
    const ir::Node* solution = build.convert(value, integer);
    if (!before.empty()) {
      const ir::Node* any_value = build.convert(build.integer(parameter->type->values.low), integer);
      solution = build.make(ir::Op::Choose, integer, value->span,
                            {build.test(ir::Op::And, value->span, before), solution, any_value});
    }
    auto solver = std::make_unique<ArgumentSolver>();
    solver->values_ = parameter->type->values;
    const auto later = static_cast<size_t>(std::ranges::find(parameters, parameter) - parameters.begin()) + 1;
    solver->stride_ = static_cast<uint32_t>(ir::count_argument_lists(parameters.subspan(later)));
    ir::Function* function = build.function(parameter->name, value->span);
    function->result = integer;
    define(*function, build.statement(ir::Op::Return, value->span, {solution}));
    solver->solution_ = compile(*function);
    return solver;
  }
  return nullptr;
}

Range ArgumentSolver::Batch::next_steps(const ArgumentSolver& solver, uint32_t first_of_action, Range steps) {
  if (std::exchange(solver_, &solver) != &solver) ranks_ = solver.fitting_ranks(states_, words_, steps.size(), stop_);
  if (!ranks_) return steps;
  const Range lists = solver.next_lists(*ranks_, steps.begin - first_of_action);
  return {std::min(steps.end, first_of_action + lists.begin), std::min(steps.end, first_of_action + lists.end)};
}

std::optional<std::vector<uint32_t>> ArgumentSolver::fitting_ranks(StateBatch states, size_t words, uint32_t steps,
                                                                   const std::atomic<bool>* stop) const {
  if (std::min<uint64_t>(steps, values_.span()) < 2 * uint64_t{states.count}) return std::nullopt;
  std::vector<uint32_t> ranks;
  for (size_t i = 0; i < states.count; ++i) {
    Word packed = 0;
    if (solution_->project(states.words + (i * words), &packed, stop)) return std::nullopt;
    const auto value = static_cast<int64_t>(packed);
    if (values_.contains(value)) ranks.push_back(static_cast<uint32_t>(value - values_.low));
  }
  std::ranges::sort(ranks);
  return ranks;
}

Range ArgumentSolver::next_lists(std::span<const uint32_t> ranks, uint32_t list) const {
  const auto past_any_action = static_cast<uint32_t>(2 * ir::limits::argument_lists);
  if (ranks.empty()) return {past_any_action, past_any_action};
  const auto count = static_cast<uint32_t>(values_.span()) + 1;
  const uint32_t rank = list / stride_ % count;
  const auto next = std::ranges::lower_bound(ranks, rank);
  const uint32_t ranks_ahead = (next != ranks.end() ? *next : count + ranks.front()) - rank;
  const uint32_t first = ((list / stride_) + ranks_ahead) * stride_;
  return {std::max(list, first), first + stride_};
}

}  // namespace vervet::codegen
