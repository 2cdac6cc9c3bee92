// The syntax tree of a .vet file. Each comment lists a node's children; one that is left out is Absent.
#pragma once

#include <string>
#include <vector>

#include "support/source.hpp"

namespace vervet::vet {

struct Syntax {
  enum class Kind : uint8_t {
    Absent,
    Group,  // any number of like things

    // Expressions. `word` is the name, literal or operator.
    Number,
    String,
    Name,
    Unary,
    Binary,    // two operands, or more of `and` and `or`
    Choose,    // condition, then, else
    Index,     // collection, index
    Field,     // record
    Call,      // arguments
    Method,    // receiver, arguments
    Labelled,  // value of a record's field
    Brackets,  // elements
    Braces,
    Comprehension,  // element, then Clauses and conditions
    Clause,         // domain

    // Types. A name or a range is written as an expression.
    ArrayType,      // index, element
    ListType,       // capacity, element
    SetType,        // element
    OptionalType,   // element
    SymmetricType,  // size, generator

    // Statements. A block is a Group.
    Assign,  // place, value
    Let,     // type, value
    Var,     // type, value
    If,      // condition, then, else
    For,     // domain, body
    While,   // condition, body
    Break,
    Return,  // value
    Assert,  // condition, message

    // Declarations, with Var. `word` is the name. A pattern is a Group of Names and Calls.
    Import,
    Const,           // type, value
    TypeAlias,       // type
    Enum,            // Names
    Record,          // Parameters
    Parameter,       // type; marked if observed
    Def,             // parameters, result, body or value
    Init,            // parameters, result, guard, body
    Action,          // the same
    After,           // pattern, body
    Fair,            // pattern; marked if strong
    Property,        // kind, parameters, pattern, condition, expectation; marked if expected to be violated
    ExpectViolated,  // `word` is `deadlock` or `errors`
    ExpectDisabled,  // pattern
  };

  Kind kind = Kind::Absent;
  Span span;
  Span word;
  std::vector<Syntax> children;
  int64_t number = 0;
  /// A string's value, or a declaration's description.
  std::string text;
  bool marked = false;
  unsigned height = 0;

  bool is(Kind other) const { return kind == other; }
  bool is(Kind other, std::string_view spelling) const { return kind == other && name() == spelling; }
  bool present() const { return kind != Kind::Absent; }
  std::string_view name() const { return word.text(); }
  const Syntax& operator[](size_t index) const { return children[index]; }
};

/// The declarations of a file. One that has an error is recorded, and left out.
std::vector<Syntax> parse_file(const SourceFile& file, ErrorLog& errors);
/// Expressions with commas between them, such as a command line gives. Throws InputError.
std::vector<Syntax> parse_expressions(const SourceFile& file);

}  // namespace vervet::vet
