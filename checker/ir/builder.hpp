// Makes nodes for the front ends, and folds those whose operands are literals. What would be an error
// is left unfolded, because the code may never run.
#pragma once

#include "ir/analysis/bounds.hpp"
#include "ir/model.hpp"

namespace vervet::ir {

using Nodes = std::vector<const Node*>;

class Builder {
 public:
  explicit Builder(Model& model) : model_(&model) {}

  Model& model() const { return *model_; }
  Types& types() const { return model_->types; }

  const Node* add(Node node);
  const Node* make(Op op, const Type* type, const Span& span, Nodes args = {}, int64_t number = 0);
  const Node* statement(Op op, const Span& span, Nodes args = {}) { return make(op, nullptr, span, std::move(args)); }
  const Node* block(Nodes statements) { return statement(Op::Block, {}, std::move(statements)); }
  /// A node that binds `variable`: a Let or a loop.
  const Node* binding(Op op, const Variable* variable, const Span& span, Nodes args, int64_t number = 0);
  const Node* test(Op op, const Span& span, Nodes args) { return make(op, types().boolean(), span, std::move(args)); }
  const Node* negation(const Node* condition) { return test(Op::Not, {}, {condition}); }
  const Node* arithmetic(Op op, const Span& span, const Node* left, const Node* right);

  const Node* integer(int64_t value, const Span& span = {});
  const Node* boolean(bool value, const Span& span = {});
  const Node* literal(const Type* type, std::vector<Word> packed, const Span& span);
  /// The first value of a type.
  const Node* zero(const Type* type, const Span& span) { return literal(type, {}, span); }
  const Node* read(const Variable* variable, const Span& span);
  const Node* assign(const Variable* variable, const Node* value, const Span& span = {});
  const Node* call(const Function* function, const Span& span, Nodes args);
  const Node* when(const Node* condition, const Node* then, const Node* otherwise = nullptr);
  const Node* with_text(Op op, const Span& span, std::string text, Nodes args);
  /// `node` as a `type`, to which it must be convertible.
  const Node* convert(const Node* node, const Type* type);
  /// Compares values of any two types that have a join, and otherwise returns nothing.
  const Node* equality(Op op, const Span& span, const Node* left, const Node* right);
  /// The same value. If it is a literal, errors then point to `span`.
  const Node* at(const Span& span, const Node* node);
  /// The same node, with its `operator_span`. A literal, which folding may have left, has none.
  const Node* with_operator(const Span& sign, const Node* node);

  /// The node's type or, for an integer, the least range that is known to hold it.
  const Type* tight_type(const Node& node);
  Variable* variable(std::string name, const Type* type, const Span& span,
                     Variable::Storage storage = Variable::Storage::Fixed);
  Function* function(std::string name, const Span& span, std::vector<const Variable*> parameters = {});
  /// A function that returns `value`.
  const Function* returning(std::string name, const Node* value, std::vector<const Variable*> parameters = {});
  /// An atom that means `condition`, with an instance for each argument list.
  Formula atom(const Node* condition, std::vector<const Variable*> parameters, PredicateInfo::Scope scope);

  /// The value of a node that depends on no variable, as a literal. Throws InputError otherwise.
  const Node* evaluate(const Node* node, const Evaluator& evaluator);
  /// Throws InputError if the type is past a limit.
  static const Type* checked(const Type* type, const Span& span);

 private:
  Model* model_;
};

/// The packed form of a literal.
std::vector<Word> packed_form(const Node& literal);
/// The first variable that the node reads and does not bind itself, directly or through a call.
const Variable* free_variable(const Node& node);

}  // namespace vervet::ir
