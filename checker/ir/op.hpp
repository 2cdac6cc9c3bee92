// The operations of the IR. Each comment lists a node's arguments, which are evaluated once each, in that order.
//
// An operand keeps its value whatever a later one assigns. A *place*, which is a variable or a part of one, is
// different: its indices are evaluated in order, and it is read or written only after the operands that follow it in
// the same Index or statement. It is an error if by then a list, an optional or a multiset no longer has that part.
#pragma once

#include <cstdint>

namespace vervet::ir {

enum class Op : uint8_t {
  Literal,
  Read,     // of `variable`
  Index,    // array, list or multiset; index. If `number` is 1, a multiset's slot must be in use
  Field,    // record; `number` says which
  Payload,  // variant, or an optional one; `number` says which field. For another member, the field's first value
  Convert,  // value, to the node's type; an error if it has no place there

  Make,      // the parts of a record, array, list or set, or the fields of member `number` of a variant
  Tabulate,  // an array's element for each value of `variable`

  Not,
  And,  // any number of operands, up to the first that decides
  Or,
  Implies,
  Choose,  // condition, if true, if false
  LetIn,   // the value of `variable`, and the result, which may read it

  Equal,  // two of one type, two integers, or an optional scalar and a scalar
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,

  Add,
  Subtract,
  Multiply,
  FloorDivide,
  FloorModulo,
  Quotient,  // rounds towards zero
  Remainder,
  Minimum,
  Maximum,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,  // by a negative count shifts the other way, and by 64 or more gives 0
  ShiftRight,
  Abs,

  Length,    // of a list or set
  Contains,  // set, element; an integer outside the element type is not in it
  Union,     // of two sets, or two sorted lists of any capacities; on bags, it has the copies of both
  Intersection,
  Difference,  // if `number` is 1, it is an error, with the message `text`, for the first to lack part of the second
  Subset,
  Concatenate,
  IsMember,  // union, variant or optional variant; `number` says which member, and `text` the names that it binds
  Occupied,  // multiset, slot

  Call,       // of `function`
  Old,        // value, in the state before the step
  Took,       // whether the step is one of action `number`; of any action if that is -1
  Argument,   // of the step, for `variable`, a parameter of action `number`
  Result,     // of the step
  Trial,      // statement, run on a copy of the state: whether it meets goal `number`, before any error
  Isolated,   // value, worked out on a copy of the state; an error if that changes the copy
  Pick,       // any value of the node's type, as the step's choice says; with a count, any integer below that
  Completes,  // call, on a copy of the state: whether it is not discarded, for some value of `variable`, its choice

  // These run their one argument, a statement, and combine what it yields.
  All,
  Any,
  Sum,
  Least,
  Greatest,
  Collect,  // into a list or set

  // Statements.
  Block,
  Let,       // first value of `variable`; for a reference, the place that it stands for
  Assign,    // place, value
  If,        // condition, then, else
  ForType,   // body, for each value of `variable`'s type; backwards if `number` is 1
  ForEach,   // collection, body; likewise
  ForRange,  // first, last, step, body
  While,     // condition, body
  Break,
  Return,   // value, where there is one
  Yield,    // value
  Assert,   // condition; `text` is the message, and `number` an Assertion
  Assume,   // condition; where that is false, the model's assumption `number` cuts the step
  Push,     // list or multiset, element. If `number` is 1, the code before it has made sure of the room
  Remove,   // list or multiset, index
  Sort,     // multiset, into its one canonical order
  Discard,  // the step does not happen after all
  Mark,     // condition; where that is true, the step meets the model's coverage goal `number`
  Note,     // value, to be shown after `text`
  Chosen,   // value, which a trace shows as what was chosen for `text`
};

/// What it means when an Assert fails.
enum Assertion : uint8_t {
  BrokenClaim,
  RaisedError,  // the model says so itself
};

/// The `number` of an Assume that the user did not ask for. A front end added it to keep the model finite, so a search
/// that meets it is incomplete. Its `text` says what is bounded.
inline constexpr int64_t imposed_assumption = -1;

/// What code that treats many operations alike needs to know of each.
struct OpTraits {
  enum class Category : uint8_t {
    Expression,
    Junction,  // stops at the first operand that decides it
    Equality,
    Ordering,
    Arithmetic,  // on two integers
    Division,    // likewise, and the second must not be 0
    StepQuery,   // asks about the step that led to the state
    Reduction,
    Statement,
    Write,  // changes the place that is its first argument
    Loop,   // its last argument is the body
  };
  enum class Fails : uint8_t { Never, Possibly };

  Category category;
  /// Whether the operation itself can be an error, whatever its arguments do.
  Fails fails;
};

OpTraits traits(Op op);

inline bool is_junction(Op op) { return traits(op).category == OpTraits::Category::Junction; }
inline bool is_equality(Op op) { return traits(op).category == OpTraits::Category::Equality; }
inline bool is_ordering(Op op) { return traits(op).category == OpTraits::Category::Ordering; }
inline bool is_comparison(Op op) { return is_equality(op) || is_ordering(op); }
inline bool is_division(Op op) { return traits(op).category == OpTraits::Category::Division; }
inline bool is_arithmetic(Op op) { return traits(op).category == OpTraits::Category::Arithmetic || is_division(op); }
inline bool is_step_query(Op op) { return traits(op).category == OpTraits::Category::StepQuery; }
inline bool is_reduction(Op op) { return traits(op).category == OpTraits::Category::Reduction; }
inline bool is_write(Op op) { return traits(op).category == OpTraits::Category::Write; }
inline bool is_loop(Op op) { return traits(op).category == OpTraits::Category::Loop; }

}  // namespace vervet::ir
