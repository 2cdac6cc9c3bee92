#include "ir/explain.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ir/rewrite.hpp"

namespace vervet::ir {
namespace {

bool contains(const Node& code, const std::function<bool(const Node&)>& is_sought) {
  bool found = false;
  for_each_node(code, [&](const Node& node) { found |= is_sought(node); });
  return found;
}

bool reads_a_var(const Node& code) {
  return contains(code, [](const Node& node) {
    return node.op == Op::Read && node.variable->storage == Variable::Storage::Mutable;
  });
}

class Explainer {
 public:
  explicit Explainer(Builder& build) : build_(build) {}

  const Node* explain(const Node* node) {
    if (node->is_literal() || ++size_ > max_size) return build_.block({});
    if (is_comparison(node->op) || node->op == Op::Contains || node->op == Op::Subset) {
      return build_.block({note(node->args[0]), note(node->args[1])});
    }
    const Op op = node->op;
    if (op == Op::Not) return explain(node->args[0]);
    if (op == Op::Implies) return junction(Op::Or, {build_.test(Op::Not, node->span, {node->args[0]}), node->args[1]});
    if (op == Op::And || op == Op::Or) return junction(op, node->args);
    if (op == Op::All || op == Op::Any) return quantifier(node);
    if (op == Op::Call) return call(node);
    if (op == Op::IsMember && (*node)[0].type->required()->is(Type::Kind::Variant)) return note(node->args[0]);
    if (op == Op::LetIn)
      return build_.block({build_.binding(Op::Let, node->variable, {}, {node->args[0]}), explain(node->args[1])});
    if (op == Op::Read && definitions_.contains(node->variable))
      return build_.block({note(node), explain(definitions_[node->variable])});
    if (op == Op::Choose)
      return build_.block(
          {explain(node->args[0]), build_.when(node->args[0], explain(node->args[1]), explain(node->args[2]))});
    return op == Op::Took ? build_.block({}) : note(node);
  }

 private:
  /// Beyond this many parts an explanation no longer helps.
  static constexpr int max_size = 2000;

  const Node* note(const Node* value, std::string text = {}) {
    value = &unconverted(*value);
    if (value->is_literal() || (value->op == Op::Make && free_variable(*value) == nullptr)) return build_.block({});
    if (text.empty() && value->span.file == nullptr) return build_.block({});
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
      deciding.push_back(build_.when(decides, build_.block({all.back(), yield(true)})));
    }
    // The operands' explanations stand twice, so nested junctions must count double.
    size_ += size_ / 8;
    return build_.when(build_.test(Op::Any, {}, {build_.block(std::move(deciding))}), build_.block({}),
                       build_.block(std::move(all)));
  }

  const Node* quantifier(const Node* node) {
    const bool is_all = node->op == Op::All;
    const Node* decided = build_.test(Op::Any, {}, {search((*node)[0], !is_all)});
    return build_.when(decided, build_.block({}), node->span.file != nullptr ? note(node) : build_.block({}));
  }

  /// The loops of a quantifier, changed to explain the first value that is `sought`.
  const Node* search(const Node& loops, bool sought) {
    Nodes bound_values;
    const auto rule = [&](const Node& node, Rewriter& rewriter) {
      if (node.op == Op::Yield) {
        const Node* decides = sought ? node.args[0] : build_.test(Op::Not, node[0].span, node.args);
        return build_.when(decides, build_.block({build_.block(bound_values), explain(node.args[0]), yield(true)}));
      }
      if (node.type != nullptr) return &node;
      if (is_loop(node.op)) bound_values.push_back(note(build_.read(node.variable, {}), node.variable->name));
      const Node* rewritten = rewriter.rewrite_parts(node);
      if (is_loop(node.op)) bound_values.pop_back();
      return rewritten;
    };
    return Rewriter(build_.model(), rule).rewrite(loops);
  }

  /// What is known while the statements of a function are rewritten.
  struct Walk {
    /// The statements that explain how the current one was reached.
    Nodes reasons;
    /// The `var`s that the function returns.
    std::set<const Variable*> flags;
  };

  const Node* reasons(const Walk& walk) {
    size_ += static_cast<int>(walk.reasons.size());
    return build_.block(size_ > max_size ? Nodes() : walk.reasons);
  }

  /// The same statement, changed to explain each `return`, and each change to a `var` that is returned.
  const Node* explain_statement(const Node& statement, Walk& walk) {
    const Op op = statement.op;
    if (op == Op::Return) return build_.block({reasons(walk), explain(statement.args[0]), build_.statement(op, {})});
    if (op == Op::Assign && walk.flags.contains(statement[0].variable)) {
      const Node* changes = build_.test(Op::NotEqual, {}, statement.args);
      return build_.block(
          {build_.when(changes, build_.block({reasons(walk), explain(statement.args[1])})), &statement});
    }
    // Only what reads no `var` is sure to have the same value when it is explained.
    if (op == Op::Let && statement.variable->storage == Variable::Storage::Fixed && !reads_a_var(statement[0]) &&
        statement.variable->type->is(Type::Kind::Bool))
      definitions_[statement.variable] = statement.args[0];
    if (op != Op::Block && op != Op::If && !is_loop(op)) return &statement;

    const size_t outer_reasons = walk.reasons.size();
    if (op == Op::If) walk.reasons.push_back(explain_condition(statement));
    if (is_loop(op) && statement.variable != nullptr)
      walk.reasons.push_back(note(build_.read(statement.variable, {}), statement.variable->name));
    Node copy = statement;
    for (const Node*& part : copy.args) {
      if (part->type != nullptr) continue;
      const Node& original = *std::exchange(part, explain_statement(*part, walk));
      // An `if` that could have returned is a reason for all that follows it.
      if (op == Op::Block && original.op == Op::If &&
          contains(original, [](const Node& node) { return node.op == Op::Return; }))
        walk.reasons.push_back(explain_condition(original, &statement));
    }
    walk.reasons.resize(outer_reasons);
    return build_.add(std::move(copy));
  }

  /// Explains the condition of an `if`, unless a `var` that it reads may have been assigned since, within `scope`.
  const Node* explain_condition(const Node& branch, const Node* scope = nullptr) {
    const auto writes = [](const Node& node) { return is_write(node.op); };
    const bool may_differ = reads_a_var(branch[0]) && contains(scope != nullptr ? *scope : branch, writes);
    return may_differ ? build_.block({}) : explain(branch.args[0]);
  }

  const Node* call(const Node* node) {
    const Function& callee = *node->function;
    if (callee.has_effects() || callee.recursive) return note(node);
    Function* inside = build_.function(callee.name, callee.span, callee.parameters);
    Walk walk;
    for_each_node(*callee.body, [&](const Node& part) {
      if (part.op == Op::Return && part[0].op == Op::Read && reads_a_var(part[0])) walk.flags.insert(part[0].variable);
    });
    const Node* reasons = explain_statement(*callee.body, walk);
    Nodes body;
    for (const Variable* parameter : callee.parameters)
      body.push_back(note(build_.read(parameter, {}), parameter->name));
    body.push_back(reasons);
    define(*inside, build_.block(std::move(body)));
    return build_.block({note(node), build_.call(inside, node->span, node->args)});
  }

  Builder& build_;
  int size_ = 0;
  /// The conditions that a `let` has named.
  std::map<const Variable*, const Node*> definitions_;
};

}  // namespace

const Function* explanation_of(const Function& predicate, Builder& build) {
  const Node* body = Explainer(build).explain(predicate.body->args[0]);
  Function* explanation = build.function(predicate.name, predicate.span, predicate.parameters);
  define(*explanation, body);
  return explanation;
}

}  // namespace vervet::ir
