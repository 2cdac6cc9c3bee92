// Temporal formulas. Each largest part with no temporal operator becomes one atom, so that it short-circuits as
// any other expression does. `all` and `any` around a temporal operator are written out for each value.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "frontend/vet/lower/lower.hpp"
#include "frontend/vet/syntax/tree.hpp"
#include "ir/analysis/may_fail.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Connective = Formula::Op;

constexpr size_t max_formula_size = 100'000;

[[noreturn]] void fail_too_large(const Span& span) {
  throw InputError(
      span,
      fmt::format("written out, this formula is larger than the limit of {} parts", with_commas(max_formula_size)),
      "give the property parameters instead");
}

bool mentions_step(const Node& node) {
  return node.op == Op::Took || std::ranges::any_of(node.args, [](const Node* part) { return mentions_step(*part); });
}

size_t size_of(const Formula& formula) {
  size_t size = 1;
  for (const Formula& operand : formula.operands) size += size_of(operand);
  return size;
}

void shift_atoms(Formula& formula, uint32_t by) {
  if (formula.op == Connective::Atom) formula.offset += by;
  for (Formula& operand : formula.operands) shift_atoms(operand, by);
}

Formula negation(Formula formula) { return Formula::of(Connective::Not, std::move(formula)); }

Formula if_then_else(Formula condition, Formula then, Formula otherwise) {
  condition.origin = Formula::Origin::Other;
  return Formula::of(Connective::And, Formula::of(Connective::Or, negation(condition), std::move(then)),
                     Formula::of(Connective::Or, condition, std::move(otherwise)));
}

/// `op` is And, Or or Implies.
Formula junction(Op op, std::vector<Formula> operands) {
  if (op == Op::Implies) return Formula::implies(std::move(operands[0]), std::move(operands[1]));
  return {.op = op == Op::And ? Connective::And : Connective::Or, .operands = std::move(operands)};
}

class FormulaLowering {
 public:
  FormulaLowering(Lowering& lowering, std::vector<const Variable*> parameters)
      : lowering_(lowering), build_(lowering.build()), parameters_(std::move(parameters)) {}

  Formula formula(const Term& term) {
    Formula result = term.is_temporal ? temporal(term) : from_condition(lowering_.lower(term));
    result.text = term.span.quote();
    if (size_of(result) > max_formula_size) fail_too_large(term.span);
    return result;
  }

 private:
  Formula from_condition(const Node* condition) {
    Formula result = split_condition(condition);
    result.text = condition->span.quote();
    return result;
  }

  /// Keeps `taken` apart from the state where that is safe, so that a state can refute a formula with no step after it.
  Formula split_condition(const Node* condition) {
    if (condition->is_literal()) return {.op = condition->number != 0 ? Connective::And : Connective::Or};
    if (condition->op == Op::Not) return negation(from_condition(condition->args[0]));
    const auto can_fail = [](const Node* part) { return may_fail(*part); };
    if (is_junction(condition->op) && mentions_step(*condition) &&
        std::none_of(condition->args.begin() + 1, condition->args.end(), can_fail)) {
      std::vector<Formula> operands;
      for (const Node* operand : condition->args) operands.push_back(from_condition(operand));
      return junction(condition->op, std::move(operands));
    }
    return atom(condition, can_fail(condition) ? preconditions_ : Nodes());
  }

  Formula atom(const Node* condition, const Nodes& preconditions) {
    const auto [entry, is_new] =
        atoms_.try_emplace({spelling_of(condition->span), condition->op, parameters_, preconditions});
    if (!is_new) return entry->second;
    if (!preconditions.empty()) {
      // This is a choice, and not an `and`, so that the triggers in a precondition do not count as this atom's.
      condition = build_.test(Op::Choose, condition->span,
                              {build_.test(Op::And, {}, preconditions), condition, build_.boolean(false)});
    }
    const auto scope = mentions_step(*condition) ? PredicateInfo::Scope::StateAction : PredicateInfo::Scope::State;
    entry->second = build_.atom(condition, parameters_, scope);
    return entry->second;
  }

  Formula temporal(const Term& term) {
    if (term.kind == Term::Kind::Comprehension) return quantify(term, 1);
    if (term.literal != nullptr) return deadline(term);
    std::vector<Formula> parts = operands_of(term);
    if (term.kind == Term::Kind::Temporal) {
      if (term.connective == Connective::Always && parts.size() == 2) return Formula::leads_to(parts[0], parts[1]);
      return {.op = term.connective, .operands = std::move(parts)};
    }
    if (term.op == Op::Not) return negation(parts[0]);
    if (term.op == Op::Choose) return if_then_else(parts[0], parts[1], parts[2]);
    if (is_junction(term.op)) return junction(term.op, std::move(parts));
    parts[1].origin = Formula::Origin::Other;
    if (term.op == Op::Equal) return if_then_else(parts[0], parts[1], negation(parts[1]));
    return if_then_else(parts[0], negation(parts[1]), parts[1]);
  }

  /// A deadline is checked by itself, so the conditions around it, which read no state, become part of its trigger.
  Formula deadline(const Term& term) {
    const Nodes outer = preconditions_;
    forget_preconditions_on_the_state();
    std::vector<Formula> sides;
    for (const Term* side : term.operands) {
      sides.push_back(atom(build_.at(side->span, lowering_.lower(*side)), preconditions_));
      sides.back().text = side->span.quote();
    }
    Formula formula = Formula::leads_to(sides[0], sides[1]);
    formula.within = term.literal->number;
    preconditions_ = outer;
    return formula;
  }

  /// The formulas of a term's operands. What a short circuit would have tested before one is its precondition.
  std::vector<Formula> operands_of(const Term& term) {
    const Nodes outer = preconditions_;
    if (term.kind == Term::Kind::Temporal) forget_preconditions_on_the_state();
    const auto negated = [&](const Node* test) { return build_.test(Op::Not, test->span, {test}); };
    std::vector<Formula> parts;
    for (const Term* operand : term.operands) {
      const bool is_else = term.op == Op::Choose && parts.size() == 2;
      if (is_else && !term[0].is_temporal) preconditions_.back() = negated(preconditions_.back());
      parts.push_back(formula(*operand));
      const bool decides_the_rest = is_junction(term.op) || (term.op == Op::Choose && parts.size() == 1);
      if (!decides_the_rest || operand->is_temporal) continue;
      const Node* test = lowering_.lower(*operand);
      preconditions_.push_back(term.op == Op::Or ? negated(test) : test);
    }
    preconditions_ = outer;
    return parts;
  }

  /// A temporal operator looks at other states, where only a precondition that reads no state is still true.
  void forget_preconditions_on_the_state() {
    std::erase_if(preconditions_, [&](const Node* precondition) {
      return mentions_step(*precondition) || !build_.returning("precondition", precondition)->reads.empty();
    });
  }

  /// The clauses of a comprehension from `position` on, for the values that pass `filter`.
  Formula filtered(const Node* filter, const Term& comprehension, size_t position) {
    const Formula passes = from_condition(filter);
    preconditions_.push_back(filter);
    const Formula inner = quantify(comprehension, position);
    preconditions_.pop_back();
    Formula result =
        comprehension.op == Op::All ? Formula::implies(passes, inner) : Formula::of(Connective::And, passes, inner);
    result.text = inner.text;
    return result;
  }

  /// Whether the variable of a loop has a value that the loop would reach.
  const Node* is_in_domain(const Term& loop) {
    const Variable* value = loop.variable;
    Variable* each =
        build_.variable(value->name, loop.op == Op::ForRange ? build_.types().integer() : value->type, value->span);
    each->bounds = value->bounds;
    const Node* same =
        build_.equality(Op::Equal, loop.span, build_.read(each, value->span), build_.read(value, value->span));
    return build_.test(Op::Any, loop.span,
                       {lowering_.loop(loop, each, build_.statement(Op::Yield, loop.span, {same}))});
  }

  /// The variable of a clause becomes a parameter of the atoms, and the formula is copied for each of its values.
  Formula quantify(const Term& comprehension, size_t position) {
    if (position == comprehension.operands.size()) return formula(comprehension[0]);
    const Term& clause = comprehension[position];
    if (clause.kind != Term::Kind::Loop) return filtered(lowering_.lower(clause), comprehension, position + 1);

    const auto stride = static_cast<uint32_t>(count_argument_lists(parameters_));
    parameters_.insert(parameters_.begin(), clause.variable);
    if (count_argument_lists(parameters_) > ir::limits::argument_lists) fail_too_large(comprehension.span);
    Formula instance = clause.op == Op::ForType ? quantify(comprehension, position + 1)
                                                : filtered(is_in_domain(clause), comprehension, position + 1);
    parameters_.erase(parameters_.begin());

    const uint64_t values = clause.variable->type->count;
    if (values * size_of(instance) > max_formula_size) fail_too_large(comprehension.span);
    const bool for_all = comprehension.op == Op::All;
    Formula all{.op = for_all ? Connective::And : Connective::Or,
                .text = instance.text,
                .origin = for_all ? Formula::Origin::ForAll : Formula::Origin::Other};
    for (uint64_t rank = 0; rank < values; ++rank) {
      all.operands.push_back(instance);
      shift_atoms(instance, stride);
    }
    return all;
  }

  Lowering& lowering_;
  ir::Builder& build_;
  /// The parameters of each atom: the variables of the quantifiers around it, innermost first, then the property's.
  std::vector<const Variable*> parameters_;
  /// What must be true for the next atom to matter. The atom is not evaluated otherwise, so it is no error there.
  Nodes preconditions_;
  std::map<std::tuple<std::string, Op, std::vector<const Variable*>, Nodes>, Formula> atoms_;
};

/// A deadline must be one of the things that a property requires of every run, whichever state that starts in.
void refuse_misplaced_deadlines(Lowering& lowering, const Term& term, bool is_required) {
  if (!term.is_temporal) return;
  if (term.literal != nullptr && !is_required) {
    throw InputError(term.span, "a deadline can be joined to other formulas only by 'and' and 'all'",
                     "move any condition on the state into its trigger");
  }
  const std::function<bool(const Term*)> is_constant = [&](const Term* part) {
    if (part->kind == Term::Kind::Loop) return std::ranges::all_of(part->operands, is_constant);
    if (part->is_temporal) return false;
    const Node* condition = lowering.lower(*part);
    return !mentions_step(*condition) && lowering.build().returning("condition", condition)->reads.empty();
  };
  const Terms& parts = term.operands;
  const bool is_always = term.connective == Connective::Always && parts.size() == 1;
  const bool requires_its_part = is_always || term.op == Op::And || (term.op == Op::Implies && is_constant(parts[0])) ||
                                 (term.op == Op::All && std::all_of(parts.begin() + 1, parts.end(), is_constant));
  for (const Term* part : parts) refuse_misplaced_deadlines(lowering, *part, is_required && requires_its_part);
}

}  // namespace

Formula lower_formula(Lowering& lowering, const Program::Property& property) {
  refuse_misplaced_deadlines(lowering, *property.condition, true);
  return FormulaLowering(lowering, property.parameters).formula(*property.condition);
}

}  // namespace vervet::vet
