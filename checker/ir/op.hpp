// The operations of the IR. Each comment lists a node's arguments, which are evaluated in that order.
#pragma once

#include <cstdint>

namespace vervet::ir {

enum class Op : uint8_t {
  Literal,
  Read,     // of `variable`
  Index,    // array, list or multiset; index
  Field,    // record; `number` says which
  Convert,  // value, to the node's type; an error if it has no place there

  Make,      // the parts of a record, array, list or set
  Tabulate,  // an array's element for each value of `variable`

  Not,
  And,  // any number of operands, up to the first that decides
  Or,
  Implies,
  Choose,  // condition, if true, if false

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
  Union,
  Intersection,
  Difference,
  Subset,
  Concatenate,
  IsMember,  // union value; `number` says of which member type
  Occupied,  // multiset, slot

  Call,      // of `function`
  Old,       // value, in the state before the step
  Took,      // whether the step is one of action `number`; of any action if that is -1
  Argument,  // of the step, for `variable`, a parameter of action `number`
  Result,    // of the step
  Trial,     // statement, run on a copy of the state: whether it meets goal `number`, before any error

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
  Assume,   // condition; the step is cut where that is false. `number` is a Bound, and `text` says what is bounded
  Push,     // list or multiset, element
  Remove,   // list or multiset, index
  Sort,     // multiset, into its one canonical order
  Discard,  // the step does not happen after all; if `number` is 1 it is still counted, and is no deadlock
  Mark,     // condition; where that is true, the step meets the model's coverage goal `number`
  Note,     // value, to be shown after `text`
  Cover = Mark,
};

/// What it means when an Assert fails.
enum Assertion : uint8_t {
  BrokenClaim,
  RaisedError,  // the model says so itself
};

/// Who asked for an Assume. A step that it cuts still counts as enabled, so it causes no deadlock.
enum Bound : uint8_t {
  Requested,  // the user did, so a verdict need not cover what lies beyond it
  Imposed,    // a front end added it to keep the model finite, so a search that meets it is incomplete
};

constexpr bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::GreaterEqual; }
constexpr bool is_arithmetic(Op op) { return op >= Op::Add && op <= Op::ShiftRight; }
constexpr bool is_reduction(Op op) { return op >= Op::All && op <= Op::Collect; }
constexpr bool is_loop(Op op) { return op >= Op::ForType && op <= Op::While; }

}  // namespace vervet::ir
