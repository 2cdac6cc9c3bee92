// The syntax tree of a Murphi file. Each comment lists a node's parts; one that is left out is Omitted.
#pragma once

#include <string>
#include <vector>

#include "support/source.hpp"

namespace vervet::murphi {

enum class Form : uint8_t {
  Omitted,
  List,  // any number of like things

  // Expressions.
  Number,
  Name,
  Index,      // array or multiset, index
  Field,      // record
  Call,       // arguments
  Prefix,     // operand
  Infix,      // two operands, or more of `&` and `|`
  Ternary,    // condition, then, else
  Forall,     // Quantifiers, condition
  Exists,     // the same
  Undefined,  // the operand of `isundefined`
  Member,     // the operand and type of `ismember`
  Count,      // Slot, condition

  // What binds a name for a while.
  Quantifier,  // type; or else first, last, step
  Slot,        // multiset
  Binding,     // what an alias stands for

  // Types. A type's name is a Name.
  Range,      // low, high
  Enum,       // Names
  Scalarset,  // size
  Union,      // members
  Record,     // Vars
  Array,      // index, element
  Multiset,   // size, element

  // Statements. A block is a List.
  Assign,  // place, value
  If,      // a condition and a block for each arm, then a last block
  Switch,  // value, a List of labels and a block for each case, then a last block
  For,     // Quantifiers, block
  While,   // condition, block
  Alias,   // Bindings, and a block or rules
  Clear,   // place
  Undefine,
  Put,       // value
  Return,    // value
  Error,     // `text` is the message
  Assert,    // condition; likewise
  Add,       // element, multiset
  Remove,    // slot, multiset
  RemoveIf,  // Slot, condition

  // Declarations.
  Const,      // Names, value
  Type,       // Names, type
  Var,        // Names, type
  Reference,  // a `var` parameter, likewise
  Routine,    // Vars and References, result, declarations, block

  // Rules. `text` is the name.
  Rule,       // guard, declarations, block; `number` is the priority
  Start,      // the same
  Ruleset,    // Quantifiers, rules
  Choose,     // a List of one Slot, rules
  Invariant,  // condition
  Liveness,
  Assume,  // also a statement
  Cover,   // also a statement
};

/// How many arms of an If or a Switch are nested inside each other when it is lowered.
inline constexpr size_t most_nested_arms = 100;

struct Syntax {
  Form form = Form::Omitted;
  Span span;
  /// The name, operator or keyword that messages point at.
  Span word;
  std::vector<Syntax> parts;
  /// A string's value, or an operator's usual spelling.
  std::string text;
  int64_t number = 0;
  unsigned height = 0;

  explicit operator bool() const { return form != Form::Omitted; }
  const Syntax& operator[](size_t index) const { return parts[index]; }
  std::string name() const { return std::string(word.text()); }
  bool is_designator() const { return form == Form::Name || form == Form::Index || form == Form::Field; }
};

/// The declarations and rules of a file. Throws InputError, with every error that it finds.
std::vector<Syntax> parse_file(const SourceFile& file);
/// Expressions with commas between them, such as a command line gives. Throws InputError.
std::vector<Syntax> parse_expressions(const SourceFile& file);

}  // namespace vervet::murphi
