#include "testgen/compiled/guard_conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "ir/analysis/may_fail.hpp"
#include "ir/builder.hpp"
#include "ir/rewrite.hpp"
#include "verify/mutation/mutations.hpp"

namespace vervet::testgen {
namespace {

class GuardMarker {
 public:
  GuardMarker(ir::Model& model, const BranchMarker& branches)
      : model_(model),
        build_(model),
        branches_(branches),
        forbidden_(add_goal({.kind = GoalKind::Forbidden})),
        on_trial_(add_goal({.kind = GoalKind::Auxiliary})) {}

  void mark(ir::Action& action) {
    action_ = &action;
    ir::Nodes parts;
    add_conjuncts(*action.guard, parts);
    // What a front end puts first says whether there is such a request at all, and stays the guard.
    const auto first_written = std::ranges::find_if(
        parts, [&](const ir::Node* part) { return part != action.names_members && is_written(*part); });
    if (first_written == parts.end() || action.is_switched_off) return;
    const ir::Node* guard = build_.test(Op::And, {}, {first_written, parts.end()});
    const ir::Node* allowed = branches_ ? branches_(*guard) : guard;
    const bool has_branches = allowed != guard;
    ir::Nodes body;
    if (may_be_forbidden(action)) {
      body.push_back(build_.when(build_.test(Op::Not, {}, {allowed}), refusal(*guard, has_branches)));
      action.guard = build_.test(Op::And, {}, {parts.begin(), first_written});
    } else if (has_branches) {
      body.push_back(build_.when(allowed, block({})));
    }
    may_refuse_ = nullptr;
    if (branches_) body.push_back(marks(*guard, true, false, 0));
    body.push_back(action.effect->body);
    ir::Function* effect = build_.function(action.effect->name, action.effect->span, action.effect->parameters);
    effect->result = action.effect->result;
    define(*effect, block(std::move(body)));
    action.effect = effect;
  }

 private:
  using Op = ir::Op;

  static bool is_written(const ir::Node& node) { return node.span.begin < node.span.end; }

  void add_conjuncts(const ir::Node& node, ir::Nodes& parts) const {
    if (node.op == Op::And && !is_written(node) && &node != action_->names_members) {
      for (const ir::Node* part : node.args) add_conjuncts(*part, parts);
    } else if (!node.is_literal() || node.number == 0) {
      parts.push_back(&node);
    }
  }

  static bool reads_observed(const ir::Node& code) {
    bool reads = false;
    for_each_node(code, [&](const ir::Node& node) { reads |= node.op == Op::Read && node.variable->observed; });
    return reads;
  }

  /// Nobody can refuse an edge of a drawing, or time. A refusal must also leave the history as it is.
  bool may_be_forbidden(const ir::Action& action) const {
    const auto keeps_history = [](const ir::Function* hook) {
      return std::ranges::any_of(hook->writes, &ir::Variable::history);
    };
    return model_.control == nullptr && !action.traits.is_spontaneous && action.traits.duration == 0 &&
           std::ranges::none_of(action.hooks, keeps_history);
  }

  int64_t add_goal(CoverageGoal goal) {
    model_.goals.push_back(std::move(goal));
    return std::ssize(model_.goals) - 1;
  }

  const ir::Node* block(ir::Nodes statements) { return build_.statement(Op::Block, {}, std::move(statements)); }
  const ir::Node* meet(int64_t goal) { return build_.make(Op::Mark, nullptr, {}, {build_.boolean(true)}, goal); }

  /// The code for a false guard. The step exists only if it may meet a goal.
  const ir::Node* refusal(const ir::Node& guard, bool has_branches) {
    may_refuse_ = build_.variable("may refuse", build_.types().boolean(), {}, ir::Variable::Storage::Mutable);
    const ir::Type* result = action_->effect->result;
    return block(
        {build_.binding(Op::Let, may_refuse_, {}, {build_.boolean(has_branches && !reads_observed(guard))}),
         marks(guard, false, true, 0),
         build_.when(build_.read(may_refuse_, {}), meet(forbidden_), build_.statement(Op::Discard, {})),
         build_.statement(Op::Return, {}, result != nullptr ? ir::Nodes{build_.zero(result, {})} : ir::Nodes{})});
  }

  /// The condition that a call stands for, if its function is one expression.
  const ir::Node* inlined(const ir::Node& call, int depth) {
    constexpr int deepest_call = 4;
    const auto is_fixed = [](const ir::Variable* one) { return one->storage == ir::Variable::Storage::Fixed; };
    if (depth == deepest_call || !std::ranges::all_of(call.function->parameters, is_fixed)) return nullptr;
    const ir::Node* body = call.function->body;
    while (body->op == Op::Block && body->args.size() == 1) body = body->args[0];
    return body->op == Op::Return ? substitute(model_, (*body)[0], call.function->parameters, call.args) : nullptr;
  }

  bool is_compound(const ir::Node& node, int depth) {
    if (node.op == Op::Not || node.op == Op::LetIn) return is_compound(*node.args.back(), depth);
    if (node.op == Op::Implies) return is_written(node);
    if (node.op != Op::Call) return is_written_junction(node) || (node.op == Op::And && !is_written(node));
    const ir::Node* condition = inlined(node, depth);
    return condition != nullptr && is_compound(*condition, depth + 1);
  }

  /// The guard may not have got as far as this condition. If it is an error, it has neither value.
  const ir::Node* has_value(const ir::Node& condition, bool value) {
    const ir::Node* test = value ? &condition : build_.test(Op::Not, {}, {&condition});
    if (!ir::may_fail(condition)) return test;
    return build_.make(Op::Trial, build_.types().boolean(), {}, {build_.make(Op::Mark, nullptr, {}, {test}, on_trial_)},
                       on_trial_);
  }

  /// The code for where the node has this value, and decides the guard. `counts` is false while every step of the
  /// action would meet its goals.
  const ir::Node* marks(const ir::Node& node, bool value, bool counts, int depth) {
    if (!is_compound(node, depth)) return counts ? mark_condition(node, value) : block({});
    if (node.op == Op::Not) return marks(node[0], !value, counts, depth);
    if (node.op == Op::Call) return marks_of_call(node, value, counts, depth);
    if (node.op == Op::LetIn && may_refuse_ != nullptr && reads_observed(node[0])) return block({});
    if (node.op == Op::LetIn)
      return block({build_.binding(Op::Let, node.variable, {}, {node.args[0]}), marks(node[1], value, counts, depth)});
    // `a implies b` is `not a or b`.
    const auto value_of = [&](size_t part) { return value != (node.op == Op::Implies && part == 0); };
    ir::Nodes statements;
    if ((node.op == Op::And) == value || node.args.size() == 1) {
      // The program might have made another choice, for which the whole is true.
      const bool is_its_choice = may_refuse_ != nullptr && node.args.size() > 1 && reads_observed(node);
      for (size_t part = 0; part < node.args.size() && !is_its_choice; ++part)
        statements.push_back(marks(node[part], value_of(part), counts, depth));
      return block(std::move(statements));
    }
    const ir::Node* deciding = build_.integer(0);
    for (size_t part = 0; part < node.args.size(); ++part) {
      const ir::Node* decides = has_value(node[part], value_of(part));
      const ir::Node* one =
          build_.make(Op::Choose, build_.types().integer(), {}, {decides, build_.integer(1), build_.integer(0)});
      deciding = build_.arithmetic(Op::Add, {}, deciding, one);
      statements.push_back(build_.when(decides, marks(node[part], value_of(part), true, depth)));
    }
    return build_.when(build_.test(Op::Equal, {}, {deciding, build_.integer(1)}), block(std::move(statements)));
  }

  /// Each call has goals of its own, so that `ok(x) and ok(y)` is refused for `x` and also for `y`.
  const ir::Node* marks_of_call(const ir::Node& call, bool value, bool counts, int depth) {
    const std::string outer = callers_;
    if (is_written(call)) callers_ = fmt::format(", called at {}{}", place_in_words(call.span), outer);
    const ir::Node* code = marks(*inlined(call, depth), value, counts, depth + 1);
    callers_ = outer;
    return code;
  }

  const ir::Node* mark_condition(const ir::Node& condition, bool value) {
    if (!is_written(condition) || condition.is_literal() || (may_refuse_ != nullptr && reads_observed(condition)))
      return block({});
    const std::string name = fmt::format("'{}' is {} on its own for {} at {}{}", condition.span.quote(), value,
                                         action_->effect->name, place_in_words(condition.span), callers_);
    const auto why = [](const std::vector<bool>&) { return "it never decides the guard in that way"; };
    const auto [entry, is_new] = goals_.try_emplace(name);
    if (is_new) entry->second = add_goal({.name = name, .plain_name = name, .why_impossible = why});
    if (may_refuse_ == nullptr) return meet(entry->second);
    return block({meet(entry->second), build_.assign(may_refuse_, build_.boolean(true))});
  }

  ir::Model& model_;
  ir::Builder build_;
  const BranchMarker& branches_;
  int64_t forbidden_;
  int64_t on_trial_;
  std::map<std::string, int64_t> goals_;
  const ir::Action* action_ = nullptr;
  /// The calls through which the guard has come to the code in hand, in words.
  std::string callers_;
  /// This is set while the code for a false guard is made.
  const ir::Variable* may_refuse_ = nullptr;
};

}  // namespace

std::string place_in_words(const Span& span) {
  const Location where = span.location();
  return fmt::format("{}:{}:{}", std::filesystem::path(where.file).filename().string(), where.line, where.column);
}

void mark_guard_conditions(ir::Model& model, const BranchMarker& branches) {
  for (CoverageGoal& goal : model.goals) {
    if (!branches && goal.kind == GoalKind::Statement) goal.kind = GoalKind::Auxiliary;
  }
  GuardMarker marker(model, branches);
  for (ir::Action& action : model.actions) marker.mark(action);
}

}  // namespace vervet::testgen
