// Expressions and statements. Most are one operation of the IR, and the others are written out here.
#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "frontend/vet/lower/lower.hpp"
#include "ir/analysis/may_fail.hpp"

namespace vervet::vet {

const Node* Lowering::lower(const Term& term) {
  const Node*& node = lowered_[&term];
  if (node == nullptr) node = expand(term);
  return node;
}

Nodes Lowering::operands_of(const Term& term) {
  Nodes nodes;
  for (const Term* operand : term.operands) nodes.push_back(lower(*operand));
  return nodes;
}

const Node* Lowering::expand(const Term& term) {
  switch (term.kind) {
    case Term::Kind::Operation:
      return build_.add({.op = term.op,
                         .type = term.type,
                         .span = term.span,
                         .args = operands_of(term),
                         .number = term.number,
                         .text = term.text,
                         .variable = term.variable,
                         .function = term.function,
                         .operator_span = term.operator_span});
    case Term::Kind::Literal: return term.literal;
    case Term::Kind::Conversion: return build_.convert(lower(term[0]), term.type);
    case Term::Kind::Equality: {
      const Nodes sides = operands_of(term);
      return build_.with_operator(term.operator_span, build_.equality(term.op, term.span, sides[0], sides[1]));
    }
    case Term::Kind::SetOrdering: return set_ordering(term);
    case Term::Kind::InRange: return in_range(term);
    case Term::Kind::InValues: return in_values(term);
    case Term::Kind::InCollection: return in_collection(term);
    case Term::Kind::Record: return record(term);
    case Term::Kind::ListAsArray: return list_as_array(term);
    case Term::Kind::For: return loop(term[0], term[0].variable, lower(term[1]));
    case Term::Kind::Choice: return choice(term);
    case Term::Kind::Comprehension: return comprehension(term);
    case Term::Kind::Taken: {
      const Node* yes = build_.statement(Op::Yield, term.span, {build_.boolean(true)});
      return build_.test(Op::Any, term.span, {for_each_match(*term.pattern, yes)});
    }
    case Term::Kind::Enabled: return enabled(term);
    case Term::Kind::StepResult: return step_result(term);
    case Term::Kind::Loop:
    case Term::Kind::Temporal: break;
  }
  throw std::logic_error("a loop or a temporal formula was lowered as a value");
}

/// An expansion may reorder, repeat or skip its operands. Where one of them assigns state, they become the arguments
/// of a call, which evaluates each once, from left to right.
const Node* Lowering::in_order(const Span& span, const Nodes& operands, const Expansion& expansion) {
  if (std::ranges::none_of(operands, &Node::has_effects)) return expansion(operands);
  std::vector<const Variable*> parameters;
  Nodes values;
  for (const Node* operand : operands) {
    Variable* parameter = build_.variable(operand->span.quote(), operand->type, operand->span);
    parameters.push_back(parameter);
    values.push_back(build_.read(parameter, operand->span));
  }
  return build_.call(build_.returning(span.quote(), expansion(values), parameters), span, operands);
}

/// For a test that uses its first operand any number of times. That operand is evaluated once, so that it costs no
/// more than once, and an error in it is not lost.
const Node* Lowering::with_first_held(const Term& term, const Expansion& expansion) {
  return in_order(term.span, operands_of(term), [&](Nodes operands) {
    const Node* value = operands[0];
    const bool is_plain = value->is_literal() || root_of(*value) != nullptr;
    if (is_plain) {
      const Node* outcome = expansion(operands);
      if (!outcome->is_literal() || !may_fail(*value)) return outcome;
    }
    Variable* held = build_.variable(value->span.quote(), value->type, value->span);
    held->bounds = bounds_of(*value);
    operands[0] = build_.read(held, value->span);
    const Nodes steps{build_.binding(Op::Let, held, value->span, {value}),
                      build_.statement(Op::Yield, term.span, {expansion(operands)})};
    return build_.test(Op::Any, term.span, {build_.statement(Op::Block, term.span, steps)});
  });
}

const Node* Lowering::set_ordering(const Term& term) {
  return in_order(term.span, operands_of(term), [&](Nodes sets) {
    if (term.op == Op::Greater || term.op == Op::GreaterEqual) std::swap(sets[0], sets[1]);
    const Node* subset = build_.test(Op::Subset, term.span, sets);
    if (term.op == Op::LessEqual || term.op == Op::GreaterEqual) return subset;
    return build_.test(Op::And, term.span, {subset, build_.test(Op::NotEqual, term.span, sets)});
  });
}

const Node* Lowering::in_range(const Term& term) {
  return with_first_held(term, [&](const Nodes& operands) {
    const Node* given = operands[0];
    const Node* value = build_.convert(given, given->type->required());
    Nodes tests;
    if (value != given) tests.push_back(build_.test(Op::NotEqual, term.span, {given, build_.zero(given->type, {})}));
    tests.push_back(build_.test(Op::GreaterEqual, term.span, {value, operands[1]}));
    tests.push_back(build_.test(Op::LessEqual, term.span, {value, operands[2]}));
    return build_.test(Op::And, term.span, std::move(tests));
  });
}

const Node* Lowering::in_values(const Term& term) {
  return with_first_held(term, [&](const Nodes& operands) {
    Nodes matches;
    for (const Node* value : std::span(operands).subspan(1))
      matches.push_back(build_.equality(Op::Equal, term.span, operands[0], value));
    return build_.test(Op::Or, term.span, std::move(matches));
  });
}

const Node* Lowering::in_collection(const Term& term) {
  const Type* element = term[1].type->element;
  const bool are_integers = element->is(Type::Kind::Integer) && term[0].type->is(Type::Kind::Integer);
  const bool is_empty = element->is(Type::Kind::Nothing);
  if (term[1].type->is(Type::Kind::Set) && !is_empty &&
      (are_integers || build_.types().join(build_.tight_type(*lower(term[0])), element) == element)) {
    return in_order(term.span, operands_of(term), [&](const Nodes& operands) {
      const Node* value = are_integers ? operands[0] : build_.convert(operands[0], element);
      return build_.test(Op::Contains, term.span, {operands[1], value});
    });
  }
  return with_first_held(term, [&](const Nodes& operands) {
    if (is_empty) {
      return build_.add(
          {.op = Op::Literal, .type = term.type, .span = term.span, .uses_constant = operands[1]->uses_constant});
    }
    const Variable* each = build_.variable("element", element, term.span);
    const Node* same = build_.equality(Op::Equal, term.span, build_.read(each, {}), operands[0]);
    const Node* body = build_.statement(Op::Yield, term.span, {same});
    return build_.test(Op::Any, term.span, {build_.binding(Op::ForEach, each, term.span, {operands[1], body})});
  });
}

/// The fields are evaluated in the order in which they are written.
const Node* Lowering::record(const Term& term) {
  std::vector<size_t> order(term.operands.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_sort(order, {}, [&](size_t field) { return term[field].span.begin; });
  Nodes written;
  for (const size_t field : order) written.push_back(lower(term[field]));
  const Expansion make = [&](const Nodes& values) {
    Nodes fields(values.size());
    for (size_t i = 0; i < values.size(); ++i) fields[order[i]] = values[i];
    return build_.make(Op::Make, term.type, term.span, std::move(fields), term.number);
  };
  return std::ranges::is_sorted(order) ? make(written) : in_order(term.span, written, make);
}

/// It is an error if the list is too short.
const Node* Lowering::list_as_array(const Term& term) {
  const Span& span = term.span;
  const Variable* elements = build_.variable("elements", term[0].type, span);
  const Variable* index = build_.variable("index", term.type->index, span);
  const Node* position =
      build_.arithmetic(Op::Subtract, span, build_.read(index, span), build_.integer(index->type->values.low));
  const Node* element = build_.make(Op::Index, term.type->element, span, {build_.read(elements, span), position});
  const Node* array =
      build_.add({.op = Op::Tabulate, .type = term.type, .span = span, .args = {element}, .variable = index});
  return build_.call(build_.returning(span.quote(), array, {elements}), span, operands_of(term));
}

const Node* Lowering::comprehension(const Term& term) {
  const Node* element = lower(term[0]);
  const Node* body = build_.statement(Op::Yield, element->span, {element});
  for (size_t i = term.operands.size() - 1; i > 0; --i) {
    const Term& clause = term[i];
    if (clause.kind == Term::Kind::Loop) {
      body = loop(clause, clause.variable, body);
    } else if (clause.op == Op::Let) {
      body = build_.statement(Op::Block, clause.span, {lower(clause), body});
    } else {
      body = build_.when(lower(clause), body);
    }
  }
  return build_.make(term.op, term.type, term.span, {body});
}

const Node* Lowering::loop(const Term& loop, const Variable* variable, const Node* body) {
  const Span& span = variable->span;
  const bool backwards = loop.number == 1;
  Nodes arguments = operands_of(loop);
  Nodes steps;
  if (loop.op == Op::ForRange && backwards) {
    // The loop evaluates the end that it starts from first, and that is the one that is written last.
    if (std::ranges::any_of(arguments, &Node::has_effects)) {
      const Variable* lowest = build_.variable("lowest", arguments[0]->type, arguments[0]->span);
      steps.push_back(build_.binding(Op::Let, lowest, span, {arguments[0]}));
      arguments[0] = build_.read(lowest, lowest->span);
    }
    std::swap(arguments[0], arguments[1]);
  }
  if (loop.op == Op::ForRange) arguments.push_back(build_.integer(backwards ? -1 : 1));
  arguments.push_back(body);
  steps.push_back(build_.binding(loop.op, variable, span, std::move(arguments), loop.number));
  return steps.size() == 1 ? steps[0] : build_.statement(Op::Block, span, std::move(steps));
}

}  // namespace vervet::vet
