// Properties, and the temporal formulas in them.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/vet/resolve/annotations.hpp"
#include "frontend/vet/resolve/clocks.hpp"
#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/payloads.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

struct TemporalOperator {
  std::string_view name;
  PropertyKind logic;
  Formula::Op connective;
  size_t operands;
};

constexpr auto temporal_operators = std::to_array<TemporalOperator>({
    {"always", PropertyKind::Ltl, Formula::Op::Always, 1},
    {"eventually", PropertyKind::Ltl, Formula::Op::Eventually, 1},
    {"next", PropertyKind::Ltl, Formula::Op::Next, 1},
    {"until", PropertyKind::Ltl, Formula::Op::Until, 2},
    {"unless", PropertyKind::Ltl, Formula::Op::Unless, 2},
    {"leads_to", PropertyKind::Ltl, Formula::Op::Always, 2},
    {"AG", PropertyKind::Ctl, Formula::Op::AG, 1},
    {"AF", PropertyKind::Ctl, Formula::Op::AF, 1},
    {"AX", PropertyKind::Ctl, Formula::Op::AX, 1},
    {"EG", PropertyKind::Ctl, Formula::Op::EG, 1},
    {"EF", PropertyKind::Ctl, Formula::Op::EF, 1},
    {"EX", PropertyKind::Ctl, Formula::Op::EX, 1},
    {"AU", PropertyKind::Ctl, Formula::Op::AU, 2},
    {"EU", PropertyKind::Ctl, Formula::Op::EU, 2},
});

bool is_temporal_call(const Context& context, const Syntax& syntax) {
  return syntax.is(Expression::Call) && is_temporal_operator(syntax.name()) &&
         context.names.find_global(syntax.name(), Symbol::Kind::Function) == nullptr;
}

bool has_temporal_call(const Context& context, const Syntax& syntax) {
  // The pattern in `taken(next(1))` may name an action as an operator is named.
  if (syntax.is(Expression::Call, "taken") || syntax.is(Expression::Call, "enabled")) return false;
  return is_temporal_call(context, syntax) ||
         std::ranges::any_of(syntax.children, [&](const Syntax& part) { return has_temporal_call(context, part); });
}

const Term* resolve_formula(Context& context, const Syntax& syntax, PropertyKind logic);

/// `op` is All or Any. With no loops, that is the formula itself.
const Term* quantified(Context& context, Op op, Terms loops, const Term* formula) {
  if (loops.empty()) return formula;
  loops.insert(loops.begin(), formula);
  Term all{Term::Kind::Comprehension, op, formula->type, formula->span, std::move(loops)};
  all.is_temporal = formula->is_temporal;
  return context.add(std::move(all));
}

/// The same as `resolve_formula`, but the names that an `is` binds stay in scope, and their Loops are added to `loops`.
const Term* resolve_premise(Context& context, const Syntax& syntax, PropertyKind logic, Terms& loops) {
  return resolve_quantified_condition(context, syntax, loops,
                                      [&](const Syntax& rest) { return resolve_formula(context, rest, logic); });
}

const Term* resolve_formula_with_deadline(Context& context, const Syntax& call) {
  const SyntaxList arguments = call.items();
  Term formula{.kind = Term::Kind::Temporal,
               .type = context.types().boolean(),
               .span = call.span,
               .connective = Formula::Op::Always,
               .is_temporal = true};
  const Names::Scope scope(context.names);
  Terms loops;
  for (const Syntax& side : std::span(arguments).first(2)) {
    if (has_temporal_call(context, side)) {
      throw InputError(side.span, "with 'within', each side of 'leads_to' must be a condition",
                       "leave out the temporal operators");
    }
    formula.operands.push_back(formula.operands.empty() ? resolve_premise(context, side, PropertyKind::Ltl, loops)
                                                        : resolve_condition(context, side));
  }
  formula.literal = resolve_deadline(context, arguments[2]);
  return quantified(context, Op::All, loops, context.add(std::move(formula)));
}

/// For `if x is A(i) then … else …`.
Terms resolve_binding_choice(Context& context, const Syntax& syntax, PropertyKind logic) {
  const Names::Scope scope(context.names);
  Terms loops;
  const Term* premise = resolve_premise(context, syntax.condition(), logic, loops);
  const Term* implication = context.add({.op = Op::Implies,
                                         .type = premise->type,
                                         .span = syntax.condition().span.through(syntax.value().span),
                                         .operands = {premise, resolve_formula(context, syntax.value(), logic)},
                                         .is_temporal = true});
  return {quantified(context, Op::Any, loops, premise), quantified(context, Op::All, loops, implication)};
}

const Term* resolve_formula(Context& context, const Syntax& syntax, PropertyKind logic) {
  if (!has_temporal_call(context, syntax)) return resolve_condition(context, syntax);
  Term formula{.type = context.types().boolean(), .span = syntax.span, .is_temporal = true};
  const bool is_quantifier = syntax.is(Expression::Call, "all") || syntax.is(Expression::Call, "any");
  if (is_quantifier && syntax.comprehension() != nullptr) {
    const Names::Scope scope(context.names);
    formula.kind = Term::Kind::Comprehension;
    formula.op = syntax.name() == "all" ? Op::All : Op::Any;
    formula.operands = resolve_clauses(context, *syntax.comprehension(), true);
    formula.operands.insert(formula.operands.begin(), resolve_formula(context, syntax.comprehension()->value(), logic));
    return context.add(std::move(formula));
  }

  const SyntaxList given = syntax.items();
  if (!given.empty() && given.back().get().is(Expression::Labelled) && is_temporal_call(context, syntax)) {
    if (syntax.name() == "leads_to" && logic == PropertyKind::Ltl && given.size() == 3)
      return resolve_formula_with_deadline(context, syntax);
    throw InputError(given.back().get().span, "only 'leads_to' takes a deadline, in an ltl property",
                     "as in leads_to(asked, served, within: 30)");
  }
  const std::optional<Op> op = logical_operation(syntax);
  if (!op && !is_temporal_call(context, syntax)) {
    throw InputError(syntax.span, "a temporal formula is not a value",
                     "join formulas with and, or, not, implies, all or any");
  }
  const Names::Scope scope(context.names);
  Terms loops;
  if (binds_names(syntax)) {
    const Term* conjunction = resolve_premise(context, syntax, logic, loops);
    return quantified(context, Op::Any, loops, conjunction);
  }
  if (op == Op::Choose && binds_names(syntax.condition())) {
    formula.operands = resolve_binding_choice(context, syntax, logic);
  } else if (op == Op::Implies || (syntax.is(Expression::Call, "leads_to") && !syntax.children.empty())) {
    formula.operands = {resolve_premise(context, syntax.left(), logic, loops)};
  }
  for (const Syntax& operand : std::span(syntax.children).subspan(formula.operands.size()))
    formula.operands.push_back(resolve_formula(context, operand.without_parentheses(), logic));
  if (op) {
    formula.op = *op;
    return quantified(context, Op::All, loops, context.add(std::move(formula)));
  }
  const TemporalOperator& known = *std::ranges::find(temporal_operators, syntax.name(), &TemporalOperator::name);
  if (known.logic != logic)
    throw InputError(syntax.word, fmt::format("'{}' is only for {} properties", known.name, to_string(known.logic)));
  expect_arguments(syntax, known.operands);
  formula.kind = Term::Kind::Temporal;
  formula.connective = known.connective;
  return quantified(context, Op::All, loops, context.add(std::move(formula)));
}

PropertyKind kind_of(std::string_view keyword) {
  auto kind = PropertyKind::Invariant;
  while (to_string(kind) != keyword) kind = static_cast<PropertyKind>(static_cast<int>(kind) + 1);
  return kind;
}

Result expected_result(const Syntax& modifier) {
  if (!modifier.present()) return Result::Holds;
  return modifier.name() == "vacuous" ? Result::Vacuous : Result::Violated;
}

/// What the step returned, if all the actions have results, and one type holds them all.
const Term* step_result(Context& context, const Pattern& pattern) {
  if (pattern.alternatives.empty() && context.errors.failed()) context.names.suspect("result");
  const Type* common = nullptr;
  for (const Pattern::Alternative& alternative : pattern.alternatives) {
    const Type* type = context.program.actions[alternative.action].function->result;
    common = common != nullptr && type != nullptr ? context.types().join(common, type) : type;
    if (common == nullptr) break;
  }
  if (common == nullptr) return nullptr;
  for (const Variable* name : pattern.bound_names) {
    if (name->name == "result")
      throw InputError(name->span, "'result' is what the step returns", "choose another name");
  }
  return context.add({.kind = Term::Kind::StepResult, .type = common, .pattern = &pattern});
}

void check_parameters(const Program::Property& property, const Span& span) {
  const PropertyKind kind = property.heading.kind;
  if (kind == PropertyKind::Final && !property.parameters.empty())
    throw InputError(span, "'final' takes no parameters");
  const bool decided_together =
      kind == PropertyKind::Invariant || kind == PropertyKind::Initially || kind == PropertyKind::Step;
  const uint64_t limit = decided_together ? ir::limits::argument_lists : ir::limits::separate_instances;
  if (count_argument_lists(property.parameters) <= limit) return;
  throw InputError(span, fmt::format("there are more argument lists here than the limit of {}", with_commas(limit)));
}

}  // namespace

bool is_temporal_operator(std::string_view name) {
  return std::ranges::count(temporal_operators, name, &TemporalOperator::name) > 0;
}

PropertyHeading heading_of(const Context& context, const Syntax& declaration, PropertyKind kind) {
  if (const std::string_view name = declaration.name(); name == "deadlock" || name == "errors")
    throw InputError(declaration.word, fmt::format("'{}' is the name of a property that is always there", name));
  return {.name = context.names.qualified(declaration.name()),
          .description = declaration.text,
          .kind = kind,
          .where = declaration.word.location(),
          .expected = expected_result(declaration.modifier()),
          .requirements = requirements_of(declaration)};
}

Program::Property resolve_property(Context& context, const Syntax& syntax) {
  const PropertyKind kind = kind_of(syntax.keyword().name());
  context.may = {.must_not_assign = "a property",
                 .old = kind == PropertyKind::Step,
                 .enabled = true,
                 .taken = kind == PropertyKind::Ltl};
  Program::Property property{.heading = heading_of(context, syntax, kind),
                             .parameters = resolve_parameters(context, syntax.parameters(), true)};
  check_parameters(property, syntax.parameters().span);
  if (kind == PropertyKind::Step) {
    Pattern pattern = resolve_pattern(context, syntax);
    property.pattern = &context.program.patterns.emplace_back(std::move(pattern));
    context.may.step_result = step_result(context, *property.pattern);
  }
  const bool is_temporal = kind == PropertyKind::Ltl || kind == PropertyKind::Ctl;
  property.condition =
      is_temporal ? resolve_formula(context, syntax.condition(), kind) : resolve_condition(context, syntax.condition());
  return property;
}

}  // namespace vervet::vet
