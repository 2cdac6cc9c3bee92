#include "testgen/compiled/branch_goals.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "ir/builder.hpp"
#include "ir/rewrite.hpp"

namespace vervet::testgen {
namespace {

/// Whether the statement decides between two ways to go on. One that only waits or fails has no second way.
bool is_a_fork(const ir::Node& statement) {
  if (statement.op != ir::Op::If || statement[0].is_literal()) return false;
  return statement[1].op != ir::Op::Discard && statement[2].op != ir::Op::Discard;
}

std::string place_in_words(const Span& span) {
  const Location where = span.location();
  return fmt::format("{}:{}:{}", std::filesystem::path(where.file).filename().string(), where.line, where.column);
}

/// There is no name for a branch that the source does not show.
std::optional<std::string> branch_name(const ir::Node& fork, bool value) {
  if (const Span& condition = fork[0].span; condition.file != nullptr)
    return fmt::format("'{}' is {} at {}", condition.quote(), value, place_in_words(condition));
  const ir::Node& branch = fork[value ? 1 : 2];
  if (branch.op != ir::Op::Block || branch.span.file == nullptr) return std::nullopt;
  return fmt::format("the branch at {}", place_in_words(branch.span));
}

}  // namespace

void mark_branches(ir::Model& model) {
  std::map<std::string, int64_t> goals;
  const auto why = [](const std::vector<bool>&) { return "no run takes this branch"; };
  const auto declare = [&](const ir::Node& node) {
    for (const bool value : {true, false}) {
      const std::optional<std::string> name = is_a_fork(node) ? branch_name(node, value) : std::nullopt;
      if (name && goals.try_emplace(*name, std::ssize(model.goals)).second)
        model.goals.push_back({.kind = GoalKind::Statement, .name = *name, .plain_name = *name, .why_impossible = why});
    }
  };
  for (const ir::Action& action : model.actions) for_each_node_and_callee(*action.effect->body, declare);

  ir::Builder build(model);
  const auto rule = [&](const ir::Node& node, ir::Rewriter& rewriter) {
    const ir::Node* rewritten = rewriter.rewrite_parts(node);
    if (!is_a_fork(node)) return rewritten;
    ir::Node marked = *rewritten;
    for (const bool value : {true, false}) {
      const auto goal = goals.find(branch_name(node, value).value_or(""));
      if (goal == goals.end()) continue;
      const ir::Node*& branch = marked.args[value ? 1 : 2];
      const ir::Node* mark = build.make(ir::Op::Mark, nullptr, {}, {build.boolean(true)}, goal->second);
      branch = build.statement(ir::Op::Block, branch->span, {mark, branch});
    }
    return build.add(std::move(marked));
  };
  // What a start, a guard or a hook calls is not covered by that.
  const std::vector<ir::Action> starts = model.starts;
  std::vector<ir::Action> actions = model.actions;
  ir::Rewriter(model, rule).rewrite_model();
  for (size_t index = 0; index < actions.size(); ++index) actions[index].effect = model.actions[index].effect;
  model.starts = starts;
  model.actions = std::move(actions);
}

}  // namespace vervet::testgen
