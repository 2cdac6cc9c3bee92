// From Murphi's syntax to the IR. Whatever can be stored can be undefined, so a stored scalar is an optional, and
// computing with it unwraps it. Constants, loop variables and the results of operators are plain scalars.
#pragma once

#include "frontend/murphi/scopes.hpp"
#include "frontend/murphi/syntax.hpp"
#include "ir/builder.hpp"

namespace vervet::murphi {

using ir::Node;
using ir::Nodes;
using ir::Op;
using ir::Type;
using ir::Variable;
using Kind = ir::Type::Kind;
using Variables = std::vector<const Variable*>;

/// What tells one scalarset from another: its declaration, as in CMurphi, or its size, as in Rumur.
enum class Scalarsets : uint8_t { ByDeclaration, BySize };

struct Context {
  ir::Builder build;
  const ir::Evaluator& evaluator;
  ErrorLog& errors;
  Scalarsets scalarsets = Scalarsets::ByDeclaration;
  Scopes scopes;
  /// What a `return` here must give, if anything.
  const Type* result = nullptr;
  /// How many blocks of statements enclose what is being lowered.
  unsigned block_depth = 0;
  /// Enums, records and unions with the same parts are one type.
  std::map<std::pair<std::vector<std::string>, std::vector<const Type*>>, const Type*> structures;
  std::map<uint32_t, const Type*> scalarset_of_size;
  /// The order in which enums and scalarsets were declared, which is their order in every union.
  std::map<const Type*, size_t> declaration_order;
  /// The routines that may reach an `assume` statement.
  std::set<const ir::Function*> assuming;
  /// The cover statements, in the order of the model's coverage goals.
  std::vector<const Syntax*> covers;

  ir::Model& model() const { return build.model(); }
  ir::Types& types() const { return build.types(); }
};

// types.cpp
/// Returns a scalar type as it is written. `stored` makes it optional.
const Type* lower_type(Context& context, const Syntax& syntax, const std::string& name = {});
const Type* stored(Context& context, const Type* type);
bool can_be_in_union(const Type& type);
/// The least type that holds the values of two scalar types, if they can be compared.
const Type* common_type(Context& context, const Type* a, const Type* b);
/// What `clear` stores.
const Node* lowest_value(Context& context, const Type* type, const Span& span);
/// The type as Murphi writes it.
std::string describe(const Type* type);

// expressions.cpp
/// The value as it is stored, which may be undefined.
const Node* lower(Context& context, const Syntax& syntax);
const Node* defined(Context& context, const Node* value);
/// An undefined scalarset or union may be compared, switched on, or picked by `?:`. For any other scalar that is an
/// error.
const Node* as_operand(Context& context, const Node* value);
const Node* lower_condition(Context& context, const Syntax& syntax);
const Node* lower_integer(Context& context, const Syntax& syntax);
/// The literal that a constant expression comes to.
const Node* constant(Context& context, const Node* value);
/// A value to assign, pass or return as a `type`.
const Node* lower_as(Context& context, const Syntax& syntax, const Type* type);
const Node* equality(Context& context, Op op, const Span& span, const Node* left, const Node* right);
/// And or Or, without the operands that cannot matter.
const Node* junction(Context& context, Op op, const Span& span, const Nodes& operands);
[[noreturn]] void fail_type(const Node* value, const std::string& wanted);

// designators.cpp
const Node* lower_designator(Context& context, const Syntax& syntax);
const Node* lower_assignable(Context& context, const Syntax& syntax);
const Node* lower_call(Context& context, const Syntax& syntax);
/// Returns a node that keeps the value that `value` has now. If that needs a local, its Let is added to `lets`.
const Node* bind_once(Context& context, const Node* value, const Span& name, Nodes& lets);
void declare_alias(Context& context, const Syntax& binding, Nodes& lets);
const Node* require_multiset(const Node* value);
Slot declare_slot(Context& context, const Span& name, const Node* multiset, Nodes& lets);
/// Returns null unless `syntax` names a position in a multiset.
const Slot* slot_named_by(const Context& context, const Syntax& syntax);
/// The position that `syntax` names in the multiset.
const Node* lower_slot(Context& context, const Syntax& syntax, const Node* multiset);
const Node* occupied(Context& context, const Slot& slot);

// quantifiers.cpp
struct Quantifier {
  const Variable* variable = nullptr;
  /// The first value, the last and the step. It is empty if the variable takes each value of its type in turn.
  Nodes bounds;
};
Quantifier declare_quantifier(Context& context, const Syntax& syntax, bool must_be_constant);
/// The loops of a List of quantifiers, around the statement that `body` gives.
const Node* lower_loops(Context& context, const Syntax& quantifiers, const std::function<const Node*()>& body);
/// The loop of a Count or RemoveIf. `body` is given the slot, and whether it holds an element that meets the condition.
const Node* lower_slot_loop(Context& context, const Syntax& syntax, const Node* multiset,
                            const std::function<const Node*(const Slot&, const Node*)>& body);
/// Whether `condition` holds for some values of the variables, if `op` is Any, or for all.
const Node* quantify(Context& context, Op op, const Variables& variables, const Node* condition);

// statements.cpp
const Node* lower_block(Context& context, const Syntax& syntax);

// declarations.cpp
/// Declares constants, types or variables. Local variables add their first values to `lets`; without it they are state.
void declare(Context& context, const Syntax& syntax, Nodes* lets);
/// The local declarations and the statements of a routine or rule.
const Node* lower_body(Context& context, const Syntax& declarations, const Syntax& statements);
void declare_routine(Context& context, const Syntax& syntax);
/// A guard, property or view may call a function that assigns. It is then an error wherever it leaves the state
/// changed.
const Node* without_effects(Context& context, const Node* value);
bool may_assume(const Context& context, const Node& node);

}  // namespace vervet::murphi
