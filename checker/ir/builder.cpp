#include "ir/builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/fold.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::ir {

using Kind = Type::Kind;

const Node* Builder::add(Node node) {
  node.has_effects = calls_with_effects(node);
  node.uses_constant |=
      std::ranges::any_of(node.args, &Node::uses_constant) ||
      (node.function != nullptr && node.function->body != nullptr && node.function->body->uses_constant);
  if (node.op == Op::Choose && node[0].is_literal()) return at(node.span, node.args[node[0].number != 0 ? 1 : 2]);
  if (auto packed = fold(node)) {
    const bool uses_constant = node.uses_constant;
    node = *literal(node.type, std::move(*packed), node.span);
    node.uses_constant = uses_constant;
  }
  return &model_->nodes.emplace_back(std::move(node));
}

const Node* Builder::make(Op op, const Type* type, const Span& span, Nodes args, int64_t number) {
  return add({.op = op, .type = type, .span = span, .args = std::move(args), .number = number});
}

const Node* Builder::binding(Op op, const Variable* variable, const Span& span, Nodes args, int64_t number) {
  return add({.op = op, .span = span, .args = std::move(args), .number = number, .variable = variable});
}

const Node* Builder::arithmetic(Op op, const Span& span, const Node* left, const Node* right) {
  return make(op, left->type->is(Kind::Integer) ? types().integer() : left->type, span, {left, right});
}

const Node* Builder::integer(int64_t value, const Span& span) {
  return make(Op::Literal, types().integer(), span, {}, value);
}

const Node* Builder::boolean(bool value, const Span& span) {
  return make(Op::Literal, types().boolean(), span, {}, value ? 1 : 0);
}

const Node* Builder::literal(const Type* type, std::vector<Word> packed, const Span& span) {
  packed.resize(words_for(type->bits));
  if (!type->is_scalar()) return add({.op = Op::Literal, .type = type, .span = span, .packed = std::move(packed)});
  return make(Op::Literal, type, span, {}, static_cast<int64_t>(packed[0] + static_cast<Word>(type->bias())));
}

const Node* Builder::read(const Variable* variable, const Span& span) {
  return add({.op = Op::Read, .type = variable->type, .span = span, .variable = variable});
}

const Node* Builder::assign(const Variable* variable, const Node* value, const Span& span) {
  return statement(Op::Assign, span, {read(variable, span), value});
}

const Node* Builder::call(const Function* function, const Span& span, Nodes args) {
  return add({.op = Op::Call, .type = function->result, .span = span, .args = std::move(args), .function = function});
}

const Node* Builder::when(const Node* condition, const Node* then, const Node* otherwise) {
  return statement(Op::If, condition->span,
                   {condition, then, otherwise != nullptr ? otherwise : statement(Op::Block, condition->span)});
}

const Node* Builder::with_text(Op op, const Span& span, std::string text, Nodes args) {
  return add({.op = op, .span = span, .args = std::move(args), .text = std::move(text)});
}

const Node* Builder::convert(const Node* node, const Type* type) {
  if (node->type == type) return node;
  if (node->op == Op::Literal && node->type->count == 1 && node->type->element != nullptr &&
      node->type->element->is(Kind::Nothing) && node->type->kind == type->kind) {
    return zero(type, node->span);
  }
  // Optionals are put on and taken off in steps of their own, which keeps each conversion simple.
  const bool wraps = type->is(Kind::Optional) && !node->type->is(Kind::Optional);
  const bool unwraps = node->type->is(Kind::Optional) && !type->is(Kind::Optional);
  if (unwraps && node->type->element != type) return convert(convert(node, node->type->element), type);
  return make(Op::Convert, type, node->span, {wraps ? convert(node, type->element) : node});
}

const Node* Builder::equality(Op op, const Span& span, const Node* left, const Node* right) {
  const auto alike = [](const Type* a, const Type* b) {
    return a->is_scalar() && (a == b || (a->is(Kind::Integer) && b->is(Kind::Integer)));
  };
  const auto holds = [&](const Type* a, const Type* b) { return a->is_dense_optional() && alike(a->element, b); };
  if (alike(left->type, right->type) || holds(left->type, right->type) || holds(right->type, left->type)) {
    return test(op, span, {left, right});
  }
  const Type* common = types().join(tight_type(*left), tight_type(*right));
  if (common == nullptr) return nullptr;
  return test(op, span, {convert(left, checked(common, span)), convert(right, common)});
}

const Node* Builder::at(const Span& span, const Node* node) {
  if (!node->is_literal()) return node;
  Node copy = *node;
  copy.span = span;
  return add(std::move(copy));
}

const Node* Builder::with_operator(const Span& sign, const Node* node) {
  if (node->is_literal()) return node;
  Node copy = *node;
  copy.operator_span = sign;
  return add(std::move(copy));
}

const Type* Builder::tight_type(const Node& node) {
  return node.type->is_unbounded() ? types().range(bounds_of(node)) : node.type;
}

Variable* Builder::variable(std::string name, const Type* type, const Span& span, Variable::Storage storage) {
  return &model_->variables.emplace_back(Variable{std::move(name), type, storage, span});
}

Function* Builder::function(std::string name, const Span& span, std::vector<const Variable*> parameters) {
  return &model_->functions.emplace_back(Function{std::move(name), span, std::move(parameters)});
}

const Function* Builder::returning(std::string name, const Node* value, std::vector<const Variable*> parameters) {
  Function* result = function(std::move(name), value->span, std::move(parameters));
  result->result = value->type;
  define(*result, statement(Op::Return, value->span, {value}));
  return result;
}

Formula Builder::atom(const Node* condition, std::vector<const Variable*> parameters, PredicateInfo::Scope scope) {
  const std::string text = condition->span.quote();
  model_->predicates.push_back({returning(text, condition, std::move(parameters)), scope});
  return {.op = Formula::Op::Atom, .predicate = PredicateId(model_->predicates.size() - 1), .text = text};
}

const Node* Builder::evaluate(const Node* node, const Evaluator& evaluator) {
  if (node->is_literal()) return node;
  if (const Variable* variable = free_variable(*node)) {
    throw InputError(node->span, fmt::format("this must be a constant, but it depends on '{}'", variable->name));
  }
  return literal(node->type, evaluator(*returning("constant", node)), node->span);
}

const Type* Builder::checked(const Type* type, const Span& span) {
  if (type->is(Kind::Set) && type->element->count > limits::set_values) {
    throw InputError(
        span,
        fmt::format("a set's element type may have at most {} values, and {} has more", with_commas(limits::set_values),
                    to_string(*type->element)),
        fmt::format("say how many members it can have at once, as in set[4] of {}", to_string(*type->element)));
  }
  if (type->bits > limits::value_bits || type->length > limits::value_bits) {
    throw InputError(span,
                     fmt::format("this type is wider than the limit of {} bits", with_commas(limits::value_bits)));
  }
  if (type->depth > limits::nesting) {
    throw InputError(span, fmt::format("this type is nested deeper than the limit of {}", limits::nesting));
  }
  if (type->element != nullptr) checked(type->element, span);
  return type;
}

std::vector<Word> packed_form(const Node& literal) {
  if (!literal.type->is_scalar()) return literal.packed;
  return {static_cast<Word>(literal.number) - static_cast<Word>(literal.type->bias())};
}

const Variable* free_variable(const Node& node) {
  std::set<const Variable*> bound_here;
  const Variable* found = nullptr;
  for_each_node(node, [&](const Node& part) {
    if (found != nullptr) return;
    if (part.op == Op::Read && !bound_here.contains(part.variable)) found = part.variable;
    if (part.op != Op::Read && part.variable != nullptr) bound_here.insert(part.variable);
    if (part.function != nullptr && !part.function->reads.empty()) {
      found = *std::ranges::min_element(part.function->reads, {}, &Variable::name);
    }
  });
  return found;
}

}  // namespace vervet::ir
