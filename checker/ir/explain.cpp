#include "ir/explain.hpp"

#include "ir/rewrite.hpp"

namespace vervet::ir {
namespace {

class Explainer {
 public:
  explicit Explainer(Builder& build) : build_(build) {}

  const Node* explain(const Node* node) {
    if (node->is_literal() || ++size_ > max_size) return block({});
    if (is_comparison(node->op) || node->op == Op::Contains || node->op == Op::Subset) {
      return block({note(node->args[0]), note(node->args[1])});
    }
    const Op op = node->op;
    if (op == Op::Not) return explain(node->args[0]);
    if (op == Op::Implies) return junction(Op::Or, {build_.test(Op::Not, node->span, {node->args[0]}), node->args[1]});
    if (op == Op::And || op == Op::Or) return junction(op, node->args);
    if (op == Op::All || op == Op::Any) return quantifier(node);
    if (op == Op::Call) return call(node);
    if (op == Op::Choose)
      return block(
          {explain(node->args[0]), build_.when(node->args[0], explain(node->args[1]), explain(node->args[2]))});
    return op == Op::Took ? block({}) : note(node);
  }

 private:
  /// Beyond this many parts an explanation no longer helps.
  static constexpr int max_size = 2000;

  const Node* block(Nodes statements) { return build_.statement(Op::Block, {}, std::move(statements)); }

  const Node* note(const Node* value, std::string text = {}) {
    value = &unconverted(*value);
    if (value->is_literal() || (value->op == Op::Make && free_variable(*value) == nullptr)) return block({});
    return build_.with_text(Op::Note, value->span, text.empty() ? value->span.quote() : std::move(text), {value});
  }

  const Node* yield(bool truth) { return build_.statement(Op::Yield, {}, {build_.boolean(truth)}); }

  /// One operand decides, or else all of them do.
  const Node* junction(Op op, const Nodes& operands) {
    Nodes deciding;
    Nodes all;
    for (const Node* operand : operands) {
      all.push_back(explain(operand));
      const Node* decides = op == Op::Or ? operand : build_.test(Op::Not, operand->span, {operand});
      deciding.push_back(build_.when(decides, block({all.back(), yield(true)})));
    }
    // The operands' explanations stand twice, so nested junctions must count double.
    size_ += size_ / 8;
    return build_.when(build_.test(Op::Any, {}, {block(std::move(deciding))}), block({}), block(std::move(all)));
  }

  const Node* quantifier(const Node* node) {
    const bool is_all = node->op == Op::All;
    const Node* decided = build_.test(Op::Any, {}, {search((*node)[0], !is_all)});
    return build_.when(decided, block({}), node->span.file != nullptr ? note(node) : block({}));
  }

  /// The loops of a quantifier, changed to explain the first value that is `sought`.
  const Node* search(const Node& loops, bool sought) {
    Nodes bound_values;
    const auto rule = [&](const Node& node, Rewriter& rewriter) {
      if (node.op == Op::Yield) {
        const Node* decides = sought ? node.args[0] : build_.test(Op::Not, node[0].span, node.args);
        return build_.when(decides, block({block(bound_values), explain(node.args[0]), yield(true)}));
      }
      if (node.type != nullptr) return &node;
      if (is_loop(node.op)) bound_values.push_back(note(build_.read(node.variable, {}), node.variable->name));
      const Node* rewritten = rewriter.rewrite_parts(node);
      if (is_loop(node.op)) bound_values.pop_back();
      return rewritten;
    };
    return Rewriter(build_.model(), rule).rewrite(loops);
  }

  /// Looks inside a function that is one expression.
  const Node* call(const Node* node) {
    const Function& callee = *node->function;
    if (callee.body->op != Op::Return || callee.recursive) return note(node);
    Function* inside = build_.function(callee.name, callee.span, callee.parameters);
    const Node* reasons = explain(callee.body->args[0]);
    Nodes body;
    for (const Variable* parameter : callee.parameters)
      body.push_back(note(build_.read(parameter, {}), parameter->name));
    body.push_back(reasons);
    define(*inside, block(std::move(body)));
    return block({note(node), build_.call(inside, node->span, node->args)});
  }

  Builder& build_;
  int size_ = 0;
};

}  // namespace

const Function* explanation_of(const Function& predicate, Builder& build) {
  const Node* body = Explainer(build).explain(predicate.body->args[0]);
  Function* explanation = build.function(predicate.name, predicate.span, predicate.parameters);
  define(*explanation, body);
  return explanation;
}

}  // namespace vervet::ir
