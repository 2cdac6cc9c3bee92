// Operators, and the rules for where an undefined value may go.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/murphi/lowering.hpp"

namespace vervet::murphi {
namespace {

constexpr auto integer_operators = std::to_array<std::pair<std::string_view, Op>>({{"<", Op::Less},
                                                                                   {"<=", Op::LessEqual},
                                                                                   {">", Op::Greater},
                                                                                   {">=", Op::GreaterEqual},
                                                                                   {"+", Op::Add},
                                                                                   {"-", Op::Subtract},
                                                                                   {"*", Op::Multiply},
                                                                                   {"/", Op::Quotient},
                                                                                   {"%", Op::Remainder},
                                                                                   {"&", Op::BitAnd},
                                                                                   {"|", Op::BitOr},
                                                                                   {"^", Op::BitXor},
                                                                                   {"<<", Op::ShiftLeft},
                                                                                   {">>", Op::ShiftRight}});

const Node* require_kind(const Node* value, Kind kind) {
  if (!value->type->is(kind)) fail_type(value, kind == Kind::Bool ? "a boolean" : "an integer");
  return value;
}

const Node* lower_prefix(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  if (syntax.text == "!") return build.test(Op::Not, syntax.span, {lower_condition(context, syntax[0])});
  const Node* operand = lower_integer(context, syntax[0]);
  if (syntax.text == "~") return build.arithmetic(Op::Subtract, syntax.span, build.integer(-1), operand);
  return build.arithmetic(syntax.text == "-" ? Op::Subtract : Op::Add, syntax.span, build.integer(0), operand);
}

/// Halves the operands, which only associative operators have many of, so that the tree stays shallow.
const Node* combine(Context& context, Op op, const Span& span, std::span<const Node* const> operands) {
  if (operands.size() == 1) return operands[0];
  const Node* left = combine(context, op, span, operands.first(operands.size() / 2));
  const Node* right = combine(context, op, span, operands.subspan(operands.size() / 2));
  return is_comparison(op) ? context.build.test(op, span, {left, right})
                           : context.build.arithmetic(op, span, left, right);
}

const Node* lower_infix(Context& context, const Syntax& syntax) {
  const std::string& sign = syntax.text;
  if (sign == "=" || sign == "!=") {
    // Two positions in a multiset can be told apart, though they are no values.
    const Slot* slot = slot_named_by(context, syntax[0]);
    const auto side = [&](const Syntax& part) {
      return slot != nullptr ? lower_slot(context, part, slot->multiset) : lower(context, part);
    };
    const Node* left = side(syntax[0]);
    return equality(context, sign == "=" ? Op::Equal : Op::NotEqual, syntax.span, left, side(syntax[1]));
  }
  Nodes operands;
  for (const Syntax& part : syntax.parts) operands.push_back(defined(context, lower(context, part)));
  const bool is_logic = sign == "->" || sign == "&&" || sign == "||" ||
                        ((sign == "&" || sign == "|") && !operands[0]->type->is(Kind::Integer));
  for (const Node* operand : operands) require_kind(operand, is_logic ? Kind::Bool : Kind::Integer);
  if (sign == "->") {
    operands[0] = context.build.test(Op::Not, operands[0]->span, {operands[0]});
    return junction(context, Op::Or, syntax.span, operands);
  }
  if (is_logic) return junction(context, sign[0] == '&' ? Op::And : Op::Or, syntax.span, operands);
  const auto entry = std::ranges::find(integer_operators, sign, &std::pair<std::string_view, Op>::first);
  return combine(context, entry->second, syntax.span, operands);
}

const Node* lower_ternary(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  const Node* condition = lower_condition(context, syntax[0]);
  const Node* then = as_operand(context, lower(context, syntax[1]));
  const Node* otherwise = as_operand(context, lower(context, syntax[2]));
  const Type* type = common_type(context, then->type->required(), otherwise->type->required());
  if (type == nullptr) fail_type(otherwise, describe(then->type));
  if (then->type->is(Kind::Optional) || otherwise->type->is(Kind::Optional)) type = stored(context, type);
  return build.make(Op::Choose, type, syntax.span,
                    {condition, build.convert(then, type), build.convert(otherwise, type)});
}

const Node* lower_quantified(Context& context, const Syntax& syntax) {
  const Node* search = lower_loops(context, syntax[0], [&] {
    return context.build.statement(Op::Yield, syntax[1].span, {lower_condition(context, syntax[1])});
  });
  return context.build.test(syntax.form == Form::Forall ? Op::All : Op::Any, syntax.span, {search});
}

const Node* lower_is_undefined(Context& context, const Syntax& syntax) {
  const Node* value = lower(context, syntax[0]);
  if (!syntax[0].is_designator() || value->is_literal())
    throw InputError(syntax[0].span, "'isundefined' takes a variable, or a part of one");
  if (!value->type->required()->is_scalar()) fail_type(value, "a boolean, range, enum, scalarset or union");
  if (value->type->is_scalar()) return context.build.boolean(false, syntax.span);
  return context.build.test(Op::Equal, syntax.span, {value, context.build.zero(value->type, syntax.span)});
}

const Node* lower_is_member(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  const Node* value = as_operand(context, lower(context, syntax[0]));
  const Type* type = value->type->required();
  const Type* sought = lower_type(context, syntax[1]);
  if (!can_be_in_union(*type)) fail_type(value, "a union, enum or scalarset");
  if (!can_be_in_union(*sought))
    throw InputError(syntax[1].span, "expected a union, enum or scalarset, and this is " + describe(sought));
  if (!convertible(*type, *sought)) {
    context.model().warnings.emplace_back(
        syntax.span, fmt::format("this is always false: {} is not part of {}", describe(sought), describe(type)));
  }
  Nodes steps;
  if (value->has_effects || !type->is(Kind::Union)) value = bind_once(context, value, value->span, steps);
  Nodes tests;
  if (!type->is(Kind::Union)) tests.push_back(build.boolean(convertible(*type, *sought), syntax.span));
  for (int64_t index = 0; const Type* member : type->parts) {
    if (convertible(*member, *sought))
      tests.push_back(build.make(Op::IsMember, build.types().boolean(), syntax.span, {defined(context, value)}, index));
    ++index;
  }
  const Node* is_member = junction(context, Op::Or, syntax.span, tests);
  if (value->type != type) {
    // An undefined value equals no member.
    const Node* is_defined = build.test(Op::NotEqual, syntax.span, {value, build.zero(value->type, syntax.span)});
    is_member = junction(context, Op::And, syntax.span, {is_defined, is_member});
  }
  if (steps.empty()) return is_member;
  return build.test(Op::Any, syntax.span,
                    {context.build.block({steps[0], build.statement(Op::Yield, syntax.span, {is_member})})});
}

const Node* lower_count(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  const Node* loop =
      lower_slot_loop(context, syntax, lower(context, syntax[0][0]), [&](const Slot&, const Node* counts) {
        const Node* one =
            build.make(Op::Choose, build.types().integer(), syntax.span, {counts, build.integer(1), build.integer(0)});
        return build.statement(Op::Yield, syntax.span, {one});
      });
  return build.make(Op::Sum, build.types().integer(), syntax.span, {loop});
}

}  // namespace

void fail_type(const Node* value, const std::string& wanted) {
  throw InputError(value->span,
                   fmt::format("expected {}, but '{}' is {}", wanted, value->span.quote(), describe(value->type)));
}

const Node* lower(Context& context, const Syntax& syntax) {
  switch (syntax.form) {
    case Form::Number: return context.build.integer(syntax.number, syntax.span);
    case Form::Prefix: return lower_prefix(context, syntax);
    case Form::Infix: return context.build.with_operator(syntax.word, lower_infix(context, syntax));
    case Form::Ternary: return lower_ternary(context, syntax);
    case Form::Forall:
    case Form::Exists: return lower_quantified(context, syntax);
    case Form::Undefined: return lower_is_undefined(context, syntax);
    case Form::Member: return lower_is_member(context, syntax);
    case Form::Count: return lower_count(context, syntax);
    case Form::Call: {
      const Node* call = lower_call(context, syntax);
      if (call->type != nullptr) return call;
      throw InputError(syntax.word, fmt::format("'{}' is a procedure, and gives no value", syntax.name()));
    }
    default: return lower_designator(context, syntax);
  }
}

const Node* defined(Context& context, const Node* value) {
  return context.build.convert(value, value->type->required());
}

const Node* as_operand(Context& context, const Node* value) {
  const Type* type = value->type->required();
  return type->is(Kind::Symmetric) || type->is(Kind::Union) ? value : defined(context, value);
}

const Node* lower_condition(Context& context, const Syntax& syntax) {
  return require_kind(defined(context, lower(context, syntax)), Kind::Bool);
}

const Node* lower_integer(Context& context, const Syntax& syntax) {
  return require_kind(defined(context, lower(context, syntax)), Kind::Integer);
}

const Node* constant(Context& context, const Node* value) {
  for_each_node(*value, [](const Node& part) {
    if (part.op == Op::Call) throw InputError(part.span, "this must be a constant, so it cannot call a function");
  });
  return context.build.evaluate(value, context.evaluator);
}

const Node* lower_as(Context& context, const Syntax& syntax, const Type* type) {
  if (syntax.form == Form::Name && spells(syntax.word, "undefined") && context.scopes.find(syntax.word) == nullptr)
    return context.build.convert(context.build.zero(stored(context, type), syntax.span), type);
  const Node* value = lower(context, syntax);
  const Type* wanted = type->required();
  if (wanted->is_scalar() ? !convertible(*value->type->required(), *wanted) : value->type != type)
    fail_type(value, describe(type));
  return context.build.convert(value, type);
}

const Node* equality(Context& context, Op op, const Span& span, const Node* left, const Node* right) {
  const Type* common = common_type(context, left->type->required(), right->type->required());
  if (common == nullptr)
    throw InputError(span, fmt::format("cannot compare {} with {}", describe(left->type), describe(right->type)));
  if (common->has_multiset) throw InputError(span, "multisets cannot be compared", "use 'multisetcount'");
  const auto comparable = [&](const Node* value) {
    value = as_operand(context, value);
    if (value->type->is(Kind::Integer)) return value;
    return context.build.convert(value, value->type->is(Kind::Optional) ? stored(context, common) : common);
  };
  return context.build.test(op, span, {comparable(left), comparable(right)});
}

const Node* junction(Context& context, Op op, const Span& span, const Nodes& operands) {
  Nodes kept;
  for (const Node* operand : operands) {
    if (operand->is_literal() && (operand->number != 0) == (op == Op::And)) continue;
    kept.push_back(operand);
    if (operand->is_literal()) break;
  }
  return kept.size() == 1 ? context.build.at(span, kept[0]) : context.build.test(op, span, std::move(kept));
}

}  // namespace vervet::murphi
