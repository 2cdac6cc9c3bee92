// Decides whether time may pass in multiples of the constants' common divisor, which is digitisation (Henzinger, Manna
// and Pnueli, "What good are digital clocks?", 1992). Round every instant of a run to such a multiple, down if it is
// before some threshold within the unit and else up. A non-strict comparison that was true is still true, so the
// rounded run is a run too. The threshold is free, and can be chosen to round all the clocks of one state down, or all
// up. So the last state of a counterexample may also rely on `<` or on `>`, but not on both.
#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "frontend/vet/lower/time.hpp"
#include "ir/choices.hpp"

namespace vervet::vet {
namespace {

/// How the clocks must be rounded for some code to keep its outcome. Each field is a comparison that asks for it.
struct Rounding {
  const Node* down = nullptr;
  const Node* up = nullptr;
  /// Set if one way to the outcome needs the two at once.
  const Node* conflict = nullptr;

  /// Null if any rounding will do.
  const Node* strict() const { return down != nullptr ? down : up; }
};

Rounding either_of(Rounding a, const Rounding& b) {
  if (a.down == nullptr) a.down = b.down;
  if (a.up == nullptr) a.up = b.up;
  if (a.conflict == nullptr) a.conflict = b.conflict;
  return a;
}

Rounding both_of(const Rounding& a, const Rounding& b) {
  Rounding all = either_of(a, b);
  if ((a.down != nullptr && b.up != nullptr) || (a.up != nullptr && b.down != nullptr)) all.conflict = b.strict();
  return all;
}

/// The outcome that must be kept.
enum class Kept : uint8_t { False, True, Whichever };

Kept negated(Kept kept) { return kept == Kept::Whichever ? kept : kept == Kept::True ? Kept::False : Kept::True; }

class RoundingAnalysis {
 public:
  /// For a statement, `kept` is about what it yields or returns. The way through it is always kept.
  Rounding of(const Node& node, Kept kept) {
    const std::tuple key(&node, kept, awaited_);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    return known_[key] = node.type != nullptr ? of_expression(node, kept) : of_statement(node, kept);
  }

  /// An `assert` or an `assume` that can fail only between two multiples of the unit.
  const Node* hidden_failure() const { return hidden_failure_; }

 private:
  Rounding of_expression(const Node& node, Kept kept) {
    const Op op = node.op;
    if (is_comparison(op) && (has_clock(*node[0].type) || has_clock(*node[1].type)))
      return both_of(of_comparison(node, kept), of_operands(node));
    if (op == Op::Not) return of(node[0], negated(kept));
    if (op == Op::Old) return of(node[0], kept);
    if (is_junction(op)) return of_junction(node, kept);
    if (op == Op::Choose) return both_of(of(node[0], Kept::Whichever), either_of(of(node[1], kept), of(node[2], kept)));
    if (op == Op::LetIn) return both_of(of(node[0], Kept::Whichever), of(node[1], kept));
    if (op == Op::Call) return of_call(node, kept);
    if (op == Op::Completes) {
      const Kept outer = std::exchange(awaited_, kept == Kept::True ? kept : Kept::Whichever);
      const Rounding rounding = of_operands(node);
      awaited_ = outer;
      return rounding;
    }
    if (op == Op::Any || op == Op::All) {
      const Rounding each = of(node[0], kept);
      const bool one_decides = kept == (op == Op::Any ? Kept::True : Kept::False);
      return one_decides ? each : both_of(each, each);
    }
    const Rounding operands = of_operands(node);
    return is_reduction(op) || op == Op::Tabulate ? both_of(operands, operands) : operands;
  }

  static Rounding of_comparison(const Node& node, Kept kept) {
    const bool is_on_left = has_clock(*node[0].type) && !node[0].is_literal();
    const Node& other = node[is_on_left ? 1 : 0];
    const auto is_zero = [](Word word) { return word == 0; };
    const bool is_none_or_empty = other.is_literal() && std::ranges::all_of(other.packed, is_zero) &&
                                  (other.type->is(Type::Kind::Optional) || other.type->is(Type::Kind::List));
    if (is_none_or_empty || node.span.file == nullptr) return {};
    const bool is_strict = node.op == Op::Less || node.op == Op::Greater || node.op == Op::NotEqual;
    if (kept == (is_strict ? Kept::False : Kept::True)) return {};
    if (is_equality(node.op)) return {&node, &node};
    // `t >= c` and `t < c` are decided by the multiple below t, and the other two by the one above.
    const bool is_decided_below = (node.op == Op::GreaterEqual || node.op == Op::Less) == is_on_left;
    return is_decided_below ? Rounding{.down = &node} : Rounding{.up = &node};
  }

  Rounding of_junction(const Node& node, Kept kept) {
    const bool one_decides = kept == (node.op == Op::And ? Kept::False : Kept::True);
    Rounding all;
    for (size_t i = 0; i < node.args.size(); ++i) {
      const Rounding own = of(node[i], node.op == Op::Implies && i == 0 ? negated(kept) : kept);
      // An operand also decides whether the later ones assign anything.
      const Rounding exact = node.has_effects ? of(node[i], Kept::Whichever) : own;
      all = one_decides && !node.has_effects ? either_of(all, own) : both_of(all, exact);
    }
    return all;
  }

  Rounding of_call(const Node& call, Kept kept) {
    const Node& body = *call.function->body;
    const Rounding inside = of(body, kept);
    return both_of(of_operands(call), body.op == Op::Return ? inside : both_of(inside, inside));
  }

  Rounding of_operands(const Node& node) {
    Rounding all;
    for (const Node* operand : node.args) all = both_of(all, of(*operand, Kept::Whichever));
    return all;
  }

  Rounding of_statement(const Node& node, Kept kept) {
    if (node.op == Op::Return || node.op == Op::Yield) return node.args.empty() ? Rounding{} : of(node[0], kept);
    if (node.op == Op::Call) return of_call(node, Kept::Whichever);
    if (node.op == Op::Assert || node.op == Op::Assume) {
      if (hidden_failure_ == nullptr) hidden_failure_ = of(node[0], Kept::False).conflict;
      if (node[0].has_effects) return of_operands(node);
      return node.op == Op::Assume ? of(node[0], Kept::True) : Rounding{};
    }
    if (node.op == Op::If && node[2].op == Op::Discard) return both_of(of(node[0], awaited_), of(node[1], kept));
    if (node.op == Op::If && node[1].op == Op::Discard)
      return both_of(of(node[0], negated(awaited_)), of(node[2], kept));
    Rounding all;
    for (const Node* part : node.args) all = both_of(all, of(*part, part->type == nullptr ? kept : Kept::Whichever));
    return all;
  }

  std::map<std::tuple<const Node*, Kept, Kept>, Rounding> known_;
  /// What must be kept of the conditions that steps wait for.
  Kept awaited_ = Kept::True;
  const Node* hidden_failure_ = nullptr;
};

uint64_t count_clocks(const Type& type) {
  uint64_t count = type.is_clock ? 1 : 0;
  if (type.element != nullptr)
    count = ir::saturating_multiply(count_clocks(*type.element), std::max<uint64_t>(type.length, 1));
  for (const Type* part : type.parts) count = ir::saturating_add(count, count_clocks(*part));
  return count;
}

class DigitisationJudge {
 public:
  DigitisationJudge(const Program& program, ir::Model& model) : program_(program), model_(model), build_(model) {
    for (const Variable* variable : model.state) clocks_ = ir::saturating_add(clocks_, count_clocks(*variable->type));
  }

  Digitisation run() && {
    if (const auto& pattern = program_.time.pattern_with_elapse)
      object(*pattern, "this pattern sees each step of 'elapse'");
    for (const ir::Action& start : model_.starts) judge_action(start);
    for (size_t index = 0; index < program_.count_written_actions(); ++index) {
      judge_action(model_.actions[index]);
      disabling_.push_back(analysis_.of(*is_enabled(build_, model_.actions[index], {}, {}, {}), Kept::False));
      has_upper_bounds_ |= disabling_.back().up != nullptr;
    }
    judge_elapse(model_.actions[*program_.time.elapse]);
    for (const ir::Property& property : model_.properties) judge_property(property);
    if (result_.may_hide_a_time_lock) judge_fairness();
    object_to(analysis_.hidden_failure(), between);
    return std::move(result_);
  }

 private:
  static constexpr const char* between = "this can fail between two multiples of that";

  void object(const Span& span, const std::string& why, const std::string& cure = {}) {
    if (!result_.obstacle) result_.obstacle.emplace(span, why, cure);
  }
  void object_to(const Node* comparison, const std::string& why) {
    if (comparison != nullptr) object(comparison->span, why);
  }
  void require_non_strict(const Rounding& rounding) {
    if (rounding.strict() == nullptr) return;
    object(rounding.strict()->span, "this comparison is strict, or its opposite counts too",
           "compare clocks with <=, >= or ==, in 'when' and not in 'if'");
  }

  void judge_hooks(const ir::Action& action) {
    for (const ir::Function* hook : action.hooks) require_non_strict(analysis_.of(*hook->body, Kept::Whichever));
  }

  void judge_action(const ir::Action& action) {
    require_non_strict(analysis_.of(*action.guard, Kept::True));
    require_non_strict(analysis_.of(*action.effect->body, Kept::Whichever));
    judge_hooks(action);
  }

  /// Waiting may end at the instant when an action becomes urgent, but may not begin just after it has ceased to be.
  void judge_elapse(const ir::Action& elapse) {
    require_non_strict(analysis_.of(*elapse.guard, Kept::False));
    if (const Node* bound = analysis_.of(*elapse.guard, Kept::True).up)
      object(bound->span, "time passes again just after this has been true", "in an urgent action, compare with >=");
    judge_hooks(elapse);
    result_.may_hide_a_time_lock = has_upper_bounds_ && !elapse.guard->is_literal();
  }

  void judge_property(const ir::Property& property) {
    const PropertyKind kind = property.heading.kind;
    // A deadlock lasts until every clock has stopped, and `time` is judged with `elapse`.
    if (kind == PropertyKind::Final || kind == PropertyKind::Time) return;
    if (kind == PropertyKind::Ltl || kind == PropertyKind::Ctl) return judge_temporal(property, property.formula);
    object_to(of(property.formula, kind == PropertyKind::Reachable).conflict, between);
  }

  void judge_temporal(const ir::Property& property, const Formula& formula) {
    using enum Formula::Op;
    if (formula.op == And) {
      for (const Formula& operand : formula.operands) judge_temporal(property, operand);
      return;
    }
    if ((formula.op == Always || formula.op == AG || formula.op == EF) && !formula.operands[0].is_temporal())
      return object_to(of(formula.operands[0], formula.op == EF).conflict, between);
    lasting_ = {};
    counts_steps_ = false;
    require_non_strict(of(formula, false));
    if (lasting_.down != nullptr) object_to(lasting_.up, between);
    if (property.heading.kind == PropertyKind::Ctl) require_non_strict(of(formula, true));
    // With one clock and only lower bounds, a state can do just what the multiple below it can.
    const bool looks_between = property.heading.kind == PropertyKind::Ctl && (clocks_ > 1 || has_upper_bounds_);
    if ((counts_steps_ || looks_between) && !result_.obstacle)
      result_.obstacle.emplace(property.heading.where, "this property can tell the states in between apart");
    if (has_liveness(formula)) judge_fairness();
  }

  static bool has_liveness(const Formula& formula) {
    if (formula.within) return false;
    const bool only_joins = formula.op == Formula::Op::And || formula.op == Formula::Op::Or;
    return only_joins ? std::ranges::any_of(formula.operands, has_liveness) : formula.is_temporal();
  }

  /// A rounded run may enable an action where the run did not, and so be unfair to it. With one clock, the threshold
  /// can be chosen afresh whenever that is set to 0, which is enough for weak fairness.
  void judge_fairness() {
    for (size_t line = 0; line < model_.fairness.size(); ++line) {
      const ir::Fairness& fairness = model_.fairness[line];
      if (program_.fairness[line].is_built_in || (clocks_ == 1 && !fairness.strong && !has_upper_bounds_)) continue;
      Rounding all;
      for (const ir::Function* matcher : fairness.matchers)
        all = either_of(all, analysis_.of(*matcher->body, Kept::Whichever));
      for (const ir::Fairness::Alternative& alternative : fairness.alternatives) {
        if (alternative.action < disabling_.size() && !is_always_urgent(alternative.action))
          all = either_of(all, disabling_[alternative.action]);
      }
      object_to(all.strict(), "a 'fair' line depends on when this is false");
    }
  }

  bool is_always_urgent(size_t action) const {
    const Term* urgency = program_.actions[action].urgency;
    return urgency != nullptr && urgency->literal != nullptr && urgency->literal->number != 0;
  }

  /// `lasts` says whether the formula must keep its value while time passes.
  Rounding of(const Formula& formula, bool truth, bool lasts = false) {
    using enum Formula::Op;
    if (formula.op == Not) return of(formula.operands[0], !truth, lasts);
    if (formula.op == Atom) {
      const Node& body = *model_.predicates[number_of(formula.predicate)].function->body;
      if (lasts) lasting_ = either_of(lasting_, analysis_.of(body, truth ? Kept::False : Kept::True));
      return analysis_.of(body, truth ? Kept::True : Kept::False);
    }
    counts_steps_ |= formula.is_next();
    const bool one_decides = formula.op == (truth ? Or : And) || formula.op == (truth ? Eventually : Always);
    lasts |= !one_decides && formula.op != And && formula.op != Or;
    Rounding all;
    for (const Formula& operand : formula.operands)
      all = (one_decides ? either_of(all, of(operand, truth, lasts)) : both_of(all, of(operand, truth, lasts)));
    return all;
  }

  const Program& program_;
  const ir::Model& model_;
  ir::Builder build_;
  RoundingAnalysis analysis_;
  uint64_t clocks_ = 0;
  /// For each action, what keeps it disabled.
  std::vector<Rounding> disabling_;
  bool has_upper_bounds_ = false;
  /// In one formula: what would end the atoms that must last, and whether it counts steps.
  Rounding lasting_;
  bool counts_steps_ = false;
  Digitisation result_;
};

}  // namespace

Digitisation judge_digitisation(const Program& program, ir::Model& model) {
  return DigitisationJudge(program, model).run();
}

}  // namespace vervet::vet
