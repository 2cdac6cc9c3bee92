// Temporal formulas. Each largest part with no temporal operator becomes one atom, so that it short-circuits as
// any other expression does. `all` and `any` around a temporal operator are written out for each value.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/vet/lowering.hpp"
#include "ir/analysis/may_fail.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Kind = Syntax::Kind;
using Connective = Formula::Op;

struct TemporalOperator {
  std::string_view name;
  Connective op;
  size_t operands;
};

constexpr std::array<TemporalOperator, 14> temporal_operators{{
    {"always", Connective::Always, 1},
    {"eventually", Connective::Eventually, 1},
    {"next", Connective::Next, 1},
    {"until", Connective::Until, 2},
    {"unless", Connective::Unless, 2},
    {"leads_to", Connective::Always, 2},
    {"AG", Connective::AG, 1},
    {"AF", Connective::AF, 1},
    {"AX", Connective::AX, 1},
    {"EG", Connective::EG, 1},
    {"EF", Connective::EF, 1},
    {"EX", Connective::EX, 1},
    {"AU", Connective::AU, 2},
    {"EU", Connective::EU, 2},
}};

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

class FormulaLowering {
 public:
  FormulaLowering(Context& context, ir::Property& property)
      : context_(context), property_(property), parameters_(property.parameters) {}

  Formula formula(const Syntax& syntax) {
    Formula result = is_temporal(syntax) ? temporal(syntax) : from_condition(lower_condition(context_, syntax));
    result.text = syntax.span.quote();
    if (size_of(result) > max_size) fail_too_large(syntax);
    return result;
  }

 private:
  static constexpr size_t max_size = 100'000;

  [[noreturn]] static void fail_too_large(const Syntax& syntax) {
    throw InputError(
        syntax.span,
        fmt::format("written out, this formula is larger than the limit of {} parts", with_commas(max_size)),
        "give the property parameters instead");
  }

  bool is_operator(const Syntax& syntax) const {
    return syntax.is(Kind::Call) && is_temporal_operator(syntax.name()) &&
           context_.names.find<ir::Function>(syntax.name()) == nullptr;
  }

  bool is_temporal(const Syntax& syntax) const {
    // The pattern in `taken(next)` may name an action as an operator is named.
    if (syntax.is(Kind::Call, "taken") || syntax.is(Kind::Call, "enabled")) return false;
    return is_operator(syntax) ||
           std::ranges::any_of(syntax.children, [&](const Syntax& part) { return is_temporal(part); });
  }

  Formula from_condition(const Node* condition) {
    Formula result = split_condition(condition);
    result.text = condition->span.quote();
    return result;
  }

  /// Keeps `taken` apart from the state where that is safe, so that a state can refute a formula with no step after it.
  Formula split_condition(const Node* condition) {
    if (condition->is_literal()) return {.op = condition->number != 0 ? Connective::And : Connective::Or};
    if (condition->op == Op::Not) return Formula::of(Connective::Not, from_condition(condition->args[0]));
    const bool on_step = mentions_step(*condition);
    const bool is_junction = condition->op == Op::And || condition->op == Op::Or || condition->op == Op::Implies;
    if (on_step && is_junction && std::all_of(condition->args.begin() + 1, condition->args.end(), [](const Node* part) {
          return !may_fail(*part);
        })) {
      if (condition->op == Op::Implies)
        return Formula::implies(from_condition(condition->args[0]), from_condition(condition->args[1]));
      Formula junction{.op = condition->op == Op::And ? Connective::And : Connective::Or};
      for (const Node* operand : condition->args) junction.operands.push_back(from_condition(operand));
      return junction;
    }
    const Nodes guarded = may_fail(*condition) ? shields_ : Nodes();
    const auto [atom, is_new] = atoms_.try_emplace({condition->span.text(), condition->op, parameters_, guarded});
    if (is_new) {
      // A choice, and not an `and`, so that the triggers inside a shield do not count as this atom's.
      ir::Builder& build = context_.build;
      const Node* whole = guarded.empty()
                              ? condition
                              : build.test(Op::Choose, condition->span,
                                           {build.test(Op::And, {}, guarded), condition, build.boolean(false)});
      atom->second = context_.build.atom(
          whole, parameters_, mentions_step(*whole) ? PredicateInfo::Scope::StateAction : PredicateInfo::Scope::State);
    }
    return atom->second;
  }

  /// At another time, only a shield that reads no state still says anything.
  void move_on_in_time() {
    std::erase_if(shields_, [&](const Node* shield) {
      return mentions_step(*shield) || !context_.build.returning("shield", shield)->reads.empty();
    });
  }

  /// The formulas of a node's children, each shielded by what a short circuit would have tested before it.
  std::vector<Formula> operands_of(const Syntax& syntax) {
    const Nodes outer = shields_;
    if (is_operator(syntax)) move_on_in_time();
    const bool is_or = syntax.is(Kind::Binary, "or");
    const bool short_circuits = is_or || syntax.is(Kind::Binary, "and") || syntax.is(Kind::Binary, "implies");
    const auto negated = [&](const Node* test) { return context_.build.test(Op::Not, test->span, {test}); };
    std::vector<Formula> parts;
    for (const Syntax& operand : syntax.children) {
      parts.push_back(formula(operand));
      if (syntax.is(Kind::Choose) && parts.size() == 2 && shields_.size() > outer.size())
        shields_.back() = negated(shields_.back());
      if (is_temporal(operand) || !(short_circuits || (syntax.is(Kind::Choose) && parts.size() == 1))) continue;
      const Node* test = lower_condition(context_, operand);
      shields_.push_back(is_or ? negated(test) : test);
    }
    shields_ = outer;
    return parts;
  }

  static Formula either(Formula condition, Formula then, Formula otherwise) {
    condition.origin = Formula::Origin::Other;
    return Formula::of(Connective::And,
                       Formula::of(Connective::Or, Formula::of(Connective::Not, condition), std::move(then)),
                       Formula::of(Connective::Or, condition, std::move(otherwise)));
  }

  Formula temporal(const Syntax& syntax) {
    const bool is_quantifier = syntax.is(Kind::Call, "all") || syntax.is(Kind::Call, "any");
    if (is_quantifier && syntax.children.size() == 1 && syntax[0].is(Kind::Comprehension)) {
      return quantify(syntax[0], 1, syntax.name() == "all");
    }
    const std::string_view sign = syntax.is(Kind::Binary) || syntax.is(Kind::Unary) ? syntax.name() : "";
    const bool is_logic = sign == "and" || sign == "or" || sign == "implies" || sign == "==" || sign == "!=" ||
                          syntax.is(Kind::Unary, "not");
    if (!is_logic && !is_operator(syntax) && !syntax.is(Kind::Choose)) {
      throw InputError(syntax.span, "a temporal formula is not a value",
                       "join formulas with and, or, not, implies, all or any");
    }
    std::vector<Formula> parts = operands_of(syntax);
    if (is_operator(syntax)) return apply_operator(syntax, std::move(parts));
    if (syntax.is(Kind::Choose)) return either(parts[0], parts[1], parts[2]);
    if (sign == "implies") return Formula::implies(parts[0], parts[1]);
    if (sign == "==" || sign == "!=") parts[1].origin = Formula::Origin::Other;
    if (sign == "==") return either(parts[0], parts[1], Formula::of(Connective::Not, parts[1]));
    if (sign == "!=") return either(parts[0], Formula::of(Connective::Not, parts[1]), parts[1]);
    return {.op = sign == "and"  ? Connective::And
                  : sign == "or" ? Connective::Or
                                 : Connective::Not,
            .operands = std::move(parts)};
  }

  Formula apply_operator(const Syntax& call, std::vector<Formula> operands) const {
    const TemporalOperator& known = *std::ranges::find(temporal_operators, call.name(), &TemporalOperator::name);
    const PropertyKind kind = known.op >= Connective::AX ? PropertyKind::Ctl : PropertyKind::Ltl;
    if (kind != property_.heading.kind) {
      throw InputError(call.word, fmt::format("'{}' is only for {} properties", known.name, to_string(kind)));
    }
    expect_arguments(call, known.operands);
    if (known.name == "leads_to") return Formula::leads_to(std::move(operands[0]), std::move(operands[1]));
    return {.op = known.op, .operands = std::move(operands)};
  }

  /// The clauses of a comprehension from `position` on, for the values that pass a filter.
  Formula filtered(const Node* filter, const Syntax& comprehension, size_t position, bool for_all) {
    const Formula passes = from_condition(filter);
    const Nodes outer = shields_;
    shields_.push_back(filter);
    const Formula inner = quantify(comprehension, position, for_all);
    shields_ = outer;
    Formula result = for_all ? Formula::implies(passes, inner) : Formula::of(Connective::And, passes, inner);
    result.text = inner.text;
    return result;
  }

  Formula quantify(const Syntax& comprehension, size_t position, bool for_all) {
    if (position == comprehension.children.size()) return formula(comprehension[0]);
    const Syntax& clause = comprehension[position];
    if (!clause.is(Kind::Clause))
      return filtered(lower_condition(context_, clause), comprehension, position + 1, for_all);

    ir::Builder& build = context_.build;
    const Names::Scope scope(context_.names);
    const Loop loop = lower_loop(context_, clause.word, clause[0]);
    const Node* each = build.read(loop.variable, clause.word);
    const Variable* value = build.variable(loop.variable->name, build.tight_type(*each), clause.word);
    context_.names.declare_local(clause.word, value);
    const auto stride = static_cast<uint32_t>(count_argument_lists(parameters_));
    parameters_.insert(parameters_.begin(), value);
    if (count_argument_lists(parameters_) > ir::limits::argument_lists) fail_too_large(comprehension);
    const Node* same = build.equality(Op::Equal, clause.span, each, build.read(value, clause.word));
    const Node* in_domain =
        build.test(Op::Any, clause.span, {loop.around(build, build.statement(Op::Yield, clause.span, {same}))});
    Formula instance = loop.op == Op::ForType ? quantify(comprehension, position + 1, for_all)
                                              : filtered(in_domain, comprehension, position + 1, for_all);
    parameters_.erase(parameters_.begin());

    if (value->type->count * size_of(instance) > max_size) fail_too_large(comprehension);
    Formula all{.op = for_all ? Connective::And : Connective::Or,
                .text = instance.text,
                .origin = for_all ? Formula::Origin::ForAll : Formula::Origin::Other};
    for (uint64_t rank = 0; rank < value->type->count; ++rank, shift_atoms(instance, stride))
      all.operands.push_back(instance);
    return all;
  }

  Context& context_;
  ir::Property& property_;
  /// Of each atom: the variables of the quantifiers around it, innermost first, then the property's own.
  std::vector<const Variable*> parameters_;
  /// What must be true for the atom in hand to matter. It is not evaluated otherwise, so it is no error there.
  Nodes shields_;
  std::map<std::tuple<std::string_view, Op, std::vector<const Variable*>, Nodes>, Formula> atoms_;
};

}  // namespace

bool is_temporal_operator(std::string_view name) {
  return std::ranges::count(temporal_operators, name, &TemporalOperator::name) > 0;
}

void lower_temporal(Context& context, const Syntax& syntax, ir::Property& property) {
  property.formula = FormulaLowering(context, property).formula(syntax);
}

}  // namespace vervet::vet
