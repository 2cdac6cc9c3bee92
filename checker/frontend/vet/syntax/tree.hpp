// The first pass: the syntax tree of a .vet file. It is lossless, so that a formatter or an editor can work from it.
// Every character of the text is in one token, white space and comments included, and a node owns the tokens in its
// span that no child covers. A declaration with a syntax error stays in the tree, with the parts that could be read.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/scanner.hpp"
#include "support/source.hpp"

namespace vervet::vet {

// Each comment below names the accessors of Syntax that a kind of node answers.

enum class Expression : uint8_t {
  Number,
  String,
  Name,
  Parenthesised,  // value
  Unary,          // value
  Binary,         // left, right; `and` and `or` may have more items
  Conditional,    // condition, value, otherwise
  Index,          // base, index
  Field,          // base
  Call,           // items
  Method,         // base, items
  Labelled,       // value
  Brackets,       // items
  Braces,         // items
  Comprehension,  // value, and items that are Clauses or conditions
  Match,          // value, and items that are Arms with a value
  Is,             // value, pattern (a Variant)
};

/// A type that is a name or a range is written as an Expression.
enum class TypeForm : uint8_t {
  Array,      // index, type
  List,       // size, type
  Set,        // type
  SizedSet,   // size, type
  Bag,        // size, type
  Channel,    // size, type
  Optional,   // type
  Symmetric,  // size, generator
};

enum class Statement : uint8_t {
  Block,   // items
  Assign,  // base, value
  Let,     // type, value
  Var,     // type, value
  If,      // condition, body, otherwise
  For,     // domain, body
  While,   // condition, body
  Break,
  Return,      // value
  Assert,      // condition, message
  Call,        // value; in a scenario it may also be a Name or a Field
  Match,       // value, and items that are Arms with a body
  Await,       // condition
  Assume,      // condition
  Choose,      // domain, condition
  Either,      // items, which are Blocks
  Loop,        // body
  Label,       // nothing; the statement that it names is the next item of the block
  Annotation,  // items, which are its arguments; it too stands before its statement
};

/// Any declaration may have annotations.
enum class Declaration : uint8_t {
  Unknown,         // text that starts no declaration
  Import,          // value, alias, and items that are Settings
  Const,           // type, value
  TypeAlias,       // type
  Enum,            // items, which are Members
  Record,          // items, which are Parameters
  Var,             // type, value
  Def,             // parameters, type, and a value or a body
  Init,            // parameters, condition, body
  Action,          // modifiers (urgent, spontaneous), parameters, type, condition, assumption, urgency, body
  After,           // pattern, body
  Fair,            // modifier (strong), pattern, condition
  Property,        // modifier (violated or vacuous), keyword, parameters, pattern, condition
  ExpectViolated,  // keyword (deadlock, errors or time)
  ExpectDisabled,  // pattern
  Process,         // parameters, body
  Assume,          // condition
  Scenario,        // modifier (violated or vacuous), body
  Refines,         // modifier (violated or vacuous), value, and items that are Settings
};

enum class Part : uint8_t {
  Absent,  // what an accessor gives for a part that was left out
  File,    // items
  Keyword,
  Member,      // parameters
  Parameters,  // items
  Parameter,   // modifier (observed), and a type or a domain
  Pattern,     // modifier (not), and items that are Names and Calls, or Fields and Methods if they have a dot
  Binder,      // `let name` in a Pattern, or a name in a Variant
  Clause,      // domain
  Arm,         // pattern (a Variant, or absent for `else`), and a value or a body, which is a Block even without braces
  Variant,     // base (the enum, if it is named), and items that are Binders
  Setting,     // base (a Name or a Field), value
  Annotation,  // items, which are its arguments
};

struct Syntax;
using SyntaxList = std::vector<std::reference_wrapper<const Syntax>>;

struct Syntax {
  using Kind = std::variant<Part, Expression, TypeForm, Statement, Declaration>;
  /// What a node is to its parent.
  enum class Role : uint8_t {
    Item,
    Alias,
    Annotation,
    Assumption,
    Base,
    Body,
    Condition,
    Domain,
    Generator,
    Index,
    Keyword,
    Message,
    Modifier,
    Otherwise,
    Parameters,
    Pattern,
    Size,
    Type,
    Urgency,
    Value,
  };

  Kind kind = Part::Absent;
  Role role = Role::Item;
  Span span;
  /// The name, literal or operator. Otherwise it is the first token, or empty in a declaration that has no name.
  Span word;
  /// The children in the order of the text, parentheses included.
  std::vector<Syntax> children;
  int64_t number = 0;
  /// The value of a string, or the `///` description of a declaration.
  std::string text;
  /// Whether this declaration has a syntax error. Its children are then whichever nodes were complete.
  bool broken = false;
  /// How deep the passes recurse below this node. The parser limits it.
  unsigned height = 0;

  bool is(Kind other) const { return kind == other; }
  bool is(Kind other, std::string_view spelling) const { return kind == other && name() == spelling; }
  bool present() const { return !is(Part::Absent); }
  std::string_view name() const { return word.text(); }

  // The accessors look through parentheses.
  SyntaxList items() const { return children_in(Role::Item); }
  SyntaxList annotations() const { return children_in(Role::Annotation); }
  const Syntax& left() const { return children[0].without_parentheses(); }
  const Syntax& right() const { return children[1].without_parentheses(); }
  const Syntax& alias() const { return child(Role::Alias); }
  const Syntax& assumption() const { return child(Role::Assumption); }
  const Syntax& base() const { return child(Role::Base); }
  const Syntax& body() const { return child(Role::Body); }
  const Syntax& condition() const { return child(Role::Condition); }
  const Syntax& domain() const { return child(Role::Domain); }
  const Syntax& generator() const { return child(Role::Generator); }
  const Syntax& index() const { return child(Role::Index); }
  const Syntax& keyword() const { return child(Role::Keyword); }
  const Syntax& message() const { return child(Role::Message); }
  const Syntax& modifier() const { return child(Role::Modifier); }
  const Syntax& modifier(std::string_view spelling) const;
  const Syntax& otherwise() const { return child(Role::Otherwise); }
  const Syntax& parameters() const { return child(Role::Parameters); }
  const Syntax& pattern() const { return child(Role::Pattern); }
  const Syntax& size() const { return child(Role::Size); }
  const Syntax& type() const { return child(Role::Type); }
  const Syntax& urgency() const { return child(Role::Urgency); }
  const Syntax& value() const { return child(Role::Value); }
  /// The comprehension that is this node's only item, if there is one.
  const Syntax* comprehension() const;
  const Syntax& child(Role wanted) const;
  SyntaxList children_in(Role wanted) const;
  const Syntax& without_parentheses() const { return is(Expression::Parenthesised) ? value() : *this; }
};

struct SyntaxTree {
  std::vector<Token> tokens;
  Syntax root;

  std::span<const Token> tokens_in(const Span& span) const;
  /// Calls `visit` for each token under `node`, in order, with the node that owns the token.
  void for_each_token(const Syntax& node, const std::function<void(const Token&, const Syntax&)>& visit) const;
};

bool is_reserved(std::string_view word);
bool is_name(std::string_view text);
/// The tokens of a span, with one space after each. Formatting never changes it.
std::string spelling_of(const Span& span);
/// Notes the errors in the log, and never throws. Once the log is full, the rest of the file is one broken declaration.
SyntaxTree parse_file(const SourceFile& file, ErrorLog& errors);
/// Reads expressions with commas between them, such as a command line gives, as the root's items. Throws InputError.
SyntaxTree parse_expressions(const SourceFile& file);
/// The root has the file's one pattern. Throws InputError.
SyntaxTree parse_pattern(const SourceFile& file);

}  // namespace vervet::vet
