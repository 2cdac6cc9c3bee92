#include "testgen/compiled/branch_goals.hpp"

#include <fmt/core.h>

#include <map>

#include "ir/builder.hpp"
#include "ir/rewrite.hpp"
#include "testgen/compiled/guard_conditions.hpp"

namespace vervet::testgen {
namespace {

/// Whether the statement decides between two ways to go on. One that only waits or fails has no second way.
bool is_a_fork(const ir::Node& statement) {
  if (statement.op != ir::Op::If || statement[0].is_literal()) return false;
  return statement[1].op != ir::Op::Discard && statement[2].op != ir::Op::Discard;
}

/// Whether this chooses between one arm of a `match` expression and the later ones.
bool is_an_arm(const ir::Node& node) {
  return node.op == ir::Op::Choose && node[0].span.file == nullptr && node.span.file != nullptr &&
         node.span.text().starts_with("match");
}

/// Whether the user wrote this choice between two values, as `if … then … else`, `… ? … : …` or `match`.
bool is_a_written_choice(const ir::Node& node) {
  if (is_an_arm(node)) return true;
  const Span& condition = node.op == ir::Op::Choose ? node[0].span : Span{};
  if (condition.file == nullptr || condition.file != node.span.file || condition.end >= node.span.end) return false;
  std::string_view rest = Span{condition.file, condition.end, node.span.end}.text();
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t\r\n)")));
  return rest.starts_with("then") || rest.starts_with('?');
}

/// There is no name for a branch that the source does not show.
std::optional<std::string> branch_name(const ir::Node& fork, bool value) {
  if (const Span& condition = fork[0].span; condition.file != nullptr)
    return fmt::format("'{}' is {} at {}", condition.quote(), value, place_in_words(condition));
  const ir::Node& branch = fork[value ? 1 : 2];
  const bool is_one_branch = fork.op == ir::Op::Choose ? !is_an_arm(branch) : branch.op == ir::Op::Block;
  if (!is_one_branch || branch.span.file == nullptr) return std::nullopt;
  return fmt::format("the branch at {}", place_in_words(branch.span));
}

}  // namespace

void mark_branches(ir::Model& model) {
  std::map<std::string, int64_t> goals;
  const auto why = [](const std::vector<bool>&) { return "no run takes this branch"; };
  const auto declare = [&](const ir::Node& node) {
    for (const bool value : {true, false}) {
      const std::optional<std::string> name =
          is_a_fork(node) || is_a_written_choice(node) ? branch_name(node, value) : std::nullopt;
      if (name && goals.try_emplace(*name, std::ssize(model.goals)).second)
        model.goals.push_back({.kind = GoalKind::Statement, .name = *name, .plain_name = *name, .why_impossible = why});
    }
  };
  for (const ir::Action& action : model.actions) {
    for_each_node_and_callee(*action.guard, declare);
    for_each_node_and_callee(*action.effect->body, declare);
  }

  ir::Builder build(model);
  const auto mark_if = [&](const ir::Node* condition, int64_t goal) {
    return build.make(ir::Op::Mark, nullptr, {}, {condition}, goal);
  };
  // An expression has no room for a statement, so its condition passes through a function that marks it.
  const auto marking_call = [&](const ir::Node& choice, const ir::Node* condition) {
    const ir::Node* truth = build.read(build.variable("condition", build.types().boolean(), {}), {});
    ir::Nodes body;
    for (const bool value : {true, false}) {
      if (const auto goal = goals.find(branch_name(choice, value).value_or("")); goal != goals.end())
        body.push_back(mark_if(value ? truth : build.test(ir::Op::Not, {}, {truth}), goal->second));
    }
    if (body.empty()) return condition;
    body.push_back(build.statement(ir::Op::Return, {}, {truth}));
    ir::Function* function = build.function("branch", condition->span, {truth->variable});
    function->result = truth->type;
    define(*function, build.statement(ir::Op::Block, {}, std::move(body)));
    return build.call(function, condition->span, {condition});
  };
  const auto rule = [&](const ir::Node& node, ir::Rewriter& inner) {
    const ir::Node* rewritten = inner.rewrite_parts(node);
    if (!is_a_fork(node) && !is_a_written_choice(node)) return rewritten;
    ir::Node marked = *rewritten;
    if (node.op == ir::Op::Choose) {
      marked.args[0] = marking_call(node, marked.args[0]);
      return build.add(std::move(marked));
    }
    for (const bool value : {true, false}) {
      const auto goal = goals.find(branch_name(node, value).value_or(""));
      if (goal == goals.end()) continue;
      const ir::Node*& branch = marked.args[value ? 1 : 2];
      branch = build.statement(ir::Op::Block, branch->span, {mark_if(build.boolean(true), goal->second), branch});
    }
    return build.add(std::move(marked));
  };
  // What a start or a hook calls is not covered by that, and a guard is marked only once it is part of its action.
  const std::vector<ir::Action> starts = model.starts;
  std::vector<ir::Action> actions = model.actions;
  ir::Rewriter rewriter(model, rule);
  rewriter.rewrite_model();
  for (size_t index = 0; index < actions.size(); ++index) actions[index].effect = model.actions[index].effect;
  model.starts = starts;
  model.actions = std::move(actions);
  mark_guard_conditions(model, [&](const ir::Node& guard) { return rewriter.rewrite(guard); });
}

}  // namespace vervet::testgen
