#include "reduction/symmetry/loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/analysis/accesses.hpp"
#include "ir/analysis/live_variables.hpp"
#include "ir/analysis/may_fail.hpp"
#include "ir/rewrite.hpp"

namespace vervet::symmetry {
namespace {

using ir::Access;
using Mode = Access::Mode;

bool ends_loop(const Node& statement, bool in_inner_loop) {
  return statement.op == Op::Return || (statement.op == Op::Break && !in_inner_loop);
}

/// Whether this is a `return` or, outside the inner loops, a `break`; or a block that has one among its statements.
bool is_exit(const Node& statement, bool in_inner_loop) {
  if (statement.op != Op::Block) return ends_loop(statement, in_inner_loop);
  if (std::ranges::none_of(statement.args, [&](const Node* part) { return ends_loop(*part, in_inner_loop); }))
    return false;
  bool may_go_on = false;
  for_each_node(statement, [&](const Node& node) { may_go_on |= in_inner_loop && node.op == Op::Break; });
  return !may_go_on;
}

/// Whether a loop only tries a statement, on a copy of the state, for each value.
bool only_tries(const Node& statement) {
  return statement.op == Op::Trial ||
         ((statement.op == Op::Yield || statement.op == Op::ForType) && only_tries(statement[0]));
}

/// How code, with all that it calls, may end a step early.
struct Cancelling {
  bool discards = false;
  bool cuts = false;
};

Cancelling how_it_cancels(const Node& code) {
  Cancelling found;
  std::set<const ir::Function*> seen;
  for (std::vector pending{&code}; !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (node.op == Op::Completes) continue;
    found.discards |= node.op == Op::Discard || node.op == Op::Pick;
    found.cuts |= node.op == Op::Assume;
    pending.insert(pending.end(), node.args.begin(), node.args.end());
    if (node.function != nullptr && seen.insert(node.function).second) pending.push_back(node.function->body);
  }
  return found;
}

class LoopProof {
 public:
  LoopProof(const ir::ReachableCode& code, const LoopInContext& context, const Budget& budget)
      : code_(code), context_(context), budget_(budget), loop_(context.loop), body_(*loop_.args.back()) {
    condition_.node = &loop_;
    // What the element of an array yields belongs to a reduction of its own.
    if (body_.type == nullptr) find_exits_and_yields(body_, false);
  }

  std::optional<SymmetryBreak> run() && {
    const bool is_proved = yields_commute() && (exits_.empty() ? rounds_commute() : exits_commute());
    if (is_proved && condition_.is_empty()) return std::nullopt;
    return SymmetryBreak{.span = loop_.span.file != nullptr ? loop_.span : body_.span,
                         .reason = std::move(reason_),
                         .condition = is_proved ? std::optional(std::move(condition_)) : std::nullopt};
  }

 private:
  void find_exits_and_yields(const Node& statement, bool in_inner_loop) {
    if (is_exit(statement, in_inner_loop)) return exits_.push_back(&statement);
    if (statement.op == Op::Yield) yields_.push_back(&statement);
    for (const Node* part : statement.args) {
      if (part->type == nullptr) find_exits_and_yields(*part, in_inner_loop || is_loop(statement.op));
    }
  }

  bool refuse(std::string reason) {
    reason_ = std::move(reason);
    return false;
  }

  bool yields_commute() {
    bool covers = false;
    for_each_node_and_callee(body_, [&](const Node& node) { covers |= node.op == Op::Mark && code_.has_trials(); });
    if (covers) return refuse("this loop may end before the round that hits a cover");
    // Where every round runs, and can only discard the step, it does not matter which round does that first.
    const auto [discards, cuts] = how_it_cancels(body_);
    if (cuts || (discards && (!exits_.empty() || !yields_.empty() || may_be_an_error(body_))))
      return refuse("a round of this loop may cancel the step before another is an error");
    if (yields_.empty()) return true;
    const Node& reduction = *context_.reduction;
    if (reduction.op == Op::Collect && !reduction.type->is_unordered())
      return refuse("this loop builds a list in order");
    if (reduction.op == Op::Sum) {
      const auto has_sign = [](const Node* yield) { return bounds_of((*yield)[0]).low >= 0; };
      const auto is_small = [](const Node* yield) {
        return ir::Interval{INT32_MIN, INT32_MAX}.contains(bounds_of((*yield)[0]));
      };
      if (std::ranges::all_of(yields_, has_sign) || std::ranges::all_of(yields_, is_small)) return true;
      condition_.additions.insert(yields_.begin(), yields_.end());
      reason_ = "this sum may overflow in one order and not in another";
    }
    if (reduction.op != Op::All && reduction.op != Op::Any) return true;
    if (reduction.has_effects) return refuse("this loop assigns state, and stops at the first value that decides it");
    if (!may_fail(body_)) return true;
    condition_ = {.node = &reduction, .never_fails = true};
    reason_ = "this loop stops at the first value that decides it, and is an error for some value";
    return true;
  }

  std::optional<std::vector<Access>> accesses(const Node& body) const {
    bool assigns = body.has_effects;
    for_each_node(body, [&](const Node& node) { assigns |= is_write(node.op); });
    return assigns ? find_accesses(code_, loop_, body) : std::vector<Access>{};
  }

  bool rounds_commute() {
    const auto all = accesses(body_);
    if (!all) return refuse("the calls in this loop go too deep to follow");
    for (const Access& write : *all) {
      budget_.throw_if_stopped();
      for (size_t i = 0; write.mode != Mode::Read && i < all->size(); ++i) {
        if (may_conflict(code_, write, (*all)[i]) && !commute(write, (*all)[i])) return false;
      }
    }
    return true;
  }

  bool commute(const Access& write, const Access& other) {
    const std::string& name = write.path.root->name;
    if (write.mode == other.mode && write.is_commutative()) return true;
    if (write.adds() && other.adds() && (*write.node)[0].type->is_unbounded()) {
      condition_.additions.insert(&unconverted((*write.node)[1]));
      if (reason_.empty())
        reason_ = fmt::format("'{}' may overflow in one order of this loop and not in another", name);
      return true;
    }
    if (!write.overwrites() || !other.overwrites())
      return refuse(fmt::format("a round of this loop assigns '{}', which another round uses", name));
    if (write.mode == Mode::Reset && other.mode == Mode::Reset && is_same_value(write, other)) return true;
    if (write.path.root == other.path.root && is_dead(write.path.root)) return true;
    reason_ = fmt::format("several rounds of this loop assign '{}', and the last one wins", name);
    condition_.assignments.insert(write.node);
    return write.is_direct && write.node->op == Op::Assign;
  }

  static bool is_same_value(const Access& a, const Access& b) {
    return &a == &b || (unconverted((*a.node)[1]).is_literal() && are_same((*a.node)[1], (*b.node)[1]));
  }

  /// Whether what the loop leaves in a variable is never read.
  bool is_dead(const Variable* variable) {
    const auto [known, is_new] = dead_.emplace(variable, false);
    if (is_new) known->second = is_dead_after(code_, loop_, variable, context_.whole_body);
    return known->second;
  }

  bool exits_commute() {
    if (loop_.op == Op::ForEach && loop_[0].has_effects)
      return refuse("this loop may end early, and what it runs over assigns state");
    ir::Model scratch;
    const Node& rest = *replace_exits(loop_, &scratch.nodes.emplace_back(), scratch);
    const auto all = accesses(rest);
    if (!all) return refuse("the calls in this loop go too deep to follow");
    for (const Access& access : *all) {
      if (access.mode != Mode::Read)
        return refuse(fmt::format("this loop assigns '{}', and may end early", access.path.root->name));
    }
    condition_.ends_once = !exits_are_alike(rest);
    condition_.never_fails = condition_.ends_once || may_fail(rest);
    reason_ = condition_.ends_once ? "this loop ends at the first of several values that suit it"
                                   : "this loop may end early, and is an error for some value";
    return true;
  }

  /// Whether it makes no difference which round takes which exit.
  bool exits_are_alike(const Node& rest) const {
    std::set<const Variable*> varying{loop_.variable};
    for_each_node(rest, [&](const Node& node) {
      if (node.op == Op::Let || node.op == Op::LetIn || is_loop(node.op)) varying.insert(node.variable);
    });
    bool is_invariant = true;
    for_each_node(*exits_[0],
                  [&](const Node& node) { is_invariant &= node.op != Op::Read || !varying.contains(node.variable); });
    return is_invariant && std::ranges::all_of(exits_, [&](const Node* exit) { return are_same(*exit, *exits_[0]); });
  }

  const ir::ReachableCode& code_;
  const LoopInContext& context_;
  const Budget& budget_;
  const Node& loop_;
  const Node& body_;
  std::vector<const Node*> exits_;
  std::vector<const Node*> yields_;
  std::map<const Variable*, bool> dead_;
  RuntimeCondition condition_;
  std::string reason_;
};

}  // namespace

const Node* replace_exits(const Node& loop, const Node* replacement, ir::Model& owner) {
  int inner_loops = 0;
  const auto rule = [&](const Node& node, ir::Rewriter& rewriter) {
    if (node.type != nullptr) return &node;
    if (is_exit(node, inner_loops > 0)) return replacement;
    const int outer = std::exchange(inner_loops, inner_loops + (is_loop(node.op) ? 1 : 0));
    const Node* rewritten = rewriter.rewrite_parts(node);
    inner_loops = outer;
    return rewritten;
  };
  return ir::Rewriter(owner, rule).rewrite(*loop.args.back());
}

std::optional<SymmetryBreak> find_order_dependence(const ir::ReachableCode& code, const LoopInContext& context,
                                                   const Budget& budget) {
  if (only_tries(context.loop)) return std::nullopt;
  return LoopProof(code, context, budget).run();
}

}  // namespace vervet::symmetry
