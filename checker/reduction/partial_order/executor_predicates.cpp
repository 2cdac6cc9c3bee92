// Predicates. One operand is enough to make a conjunction false, so each operand gets paths of its own, on which the
// others are not run. An invariant about all processes then has many small cases, and not one that reads everything.
// Where such a path gives the wanted value, the whole predicate has that value or is an error.
#include <algorithm>
#include <utility>

#include "reduction/partial_order/executor.hpp"

namespace vervet::partial_order {

using ir::Node;
using ir::Op;

namespace {

/// Whether no part of the code can keep a later part from running, or change what it does.
bool has_independent_parts(const Node& code) {
  bool is_independent = !code.has_effects;
  for_each_node(code, [&](const Node& node) { is_independent &= node.op != Op::Break && !is_write(node.op); });
  return is_independent;
}

/// Whether each value that a reduction's statement yields is 1 if some condition is true, or if it is false, and else
/// 0.
bool yields_counts(const Node& statement) {
  if (statement.op != Op::Yield)
    return std::ranges::all_of(statement.args,
                               [](const Node* part) { return part->type != nullptr || yields_counts(*part); });
  const Node& value = statement[0];
  return value.op == Op::Choose && value[1].is_literal() && value[2].is_literal() &&
         std::min(value[1].number, value[2].number) == 0 && std::max(value[1].number, value[2].number) == 1;
}

/// The reduction of which one round can give the condition this value, if there is one. The test of a symmetry turns
/// an `all` or an `any` into a count that is compared with 0.
const Node* decided_by_one_round(const Node& condition, bool wanted) {
  if (condition.op == (wanted ? Op::Any : Op::All)) return &condition;
  const bool is_count = condition.op == (wanted ? Op::NotEqual : Op::Equal) && condition[0].op == Op::Sum &&
                        condition[1].is_literal() && condition[1].type->is_scalar() && condition[1].number == 0;
  return is_count && yields_counts(condition[0][0]) ? condition.args[0] : nullptr;
}

}  // namespace

bool Executor::run_predicate(const ir::Function& predicate, uint64_t instance, std::optional<bool> wanted) {
  bind_arguments(predicate, instance);
  if (wanted && predicate.body->op == Op::Return) return shows((*predicate.body)[0], *wanted);
  if (run(*predicate.body) != Flow::Return) path_.end_as(Path::End::Failed);
  const bool value = path_.decide(returned_, {1, 1});
  return wanted.value_or(value) == value;
}

bool Executor::shows(const Node& condition, bool wanted) {
  if (!proceed()) return false;
  const Op op = condition.op;
  if (op == Op::Not) return shows(condition[0], !wanted);
  if (is_junction(op)) return shows_in_junction(condition, wanted);
  const Node* reduction = decided_by_one_round(condition, wanted);
  if (reduction != nullptr && are_parts_independent(*reduction)) {
    const Node* round = reduction->args[0];
    for (; round->op == Op::ForType; round = round->args[0])
      locals_[round->variable] = {value_at(*round->variable->type, path_.one_of(round->variable->type->count)), {}};
    const Reduction outer = std::exchange(reduction_, {.op = reduction->op, .is_split = true});
    const Flow flow = run(*round);
    reduction_ = outer;
    if (flow == Flow::Return) path_.end_as(Path::End::Unknown);
    return flow == Flow::Decided;
  }
  if (op == Op::Call && condition.function->body->op == Op::Return) {
    bool is_shown = false;
    enter(*condition.function, condition.args, [&] { is_shown = shows((*condition.function->body)[0], wanted); });
    return is_shown;
  }
  return holds(condition) == wanted;
}

bool Executor::shows_in_junction(const Node& junction, bool wanted) {
  const auto operand_shows = [&](uint64_t index) {
    return shows(junction[index], junction.op == Op::Implies && index == 0 ? !wanted : wanted);
  };
  if (junction.args.empty() || !are_parts_independent(junction)) return holds(junction) == wanted;
  if (wanted != (junction.op == Op::And)) return operand_shows(path_.one_of(junction.args.size()));
  for (size_t i = 0; i < junction.args.size(); ++i) {
    if (!operand_shows(i)) return false;
  }
  return true;
}

bool Executor::are_parts_independent(const Node& code) {
  const auto [entry, is_new] = independence_.try_emplace(&code);
  if (is_new) entry->second = has_independent_parts(code);
  return entry->second;
}

}  // namespace vervet::partial_order
