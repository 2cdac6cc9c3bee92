// A file as a row of tokens, each with what may and what does stand between it and the one before.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/vet/syntax/tree.hpp"

namespace vervet::vet::formatting {

/// The places where a long line may be broken, the best first.
enum class WrapPoint : uint8_t { Braces, Statement, Clause, List, Branch, Implies, Or, And, Comparison, Sum, Product };

/// What a token is the first of.
enum class Begins : uint8_t { Nothing, Element, Statement, Label, Arm, Declaration };

struct Comment {
  std::string_view text;
  unsigned breaks = 0;
};

/// A token other than `;`, which the layout writes wherever two statements share a line.
struct Piece {
  std::string_view text;
  /// The comments between the previous piece and this one.
  std::vector<Comment> comments;
  /// The line breaks straight before it. Two make an empty line.
  unsigned breaks = 0;
  bool has_space = true;
  Begins begins = Begins::Nothing;
  /// Where the statement or arm before this one begins, and what separates the two on one line.
  std::optional<size_t> sibling;
  std::string_view separator;
  bool had_semicolon = false;
  bool ends_label = false;
  std::optional<WrapPoint> wrap_point;
  /// How many brackets are open around it.
  unsigned depth = 0;

  bool starts_line() const;
};

struct Brackets {
  size_t open = 0;
  size_t close = 0;
  /// Set for the braces of a block, a `match`, an enum or a record. The branches of an `if` or an `either` share it,
  /// because they are written either all on one line or all on several.
  const Syntax* group = nullptr;
  /// Whether they hold statements, and so are indented by how deep they are, wherever the `{` stands.
  bool is_block = false;
};

struct Layout {
  /// The last has no text, and holds the comments at the end of the file.
  std::vector<Piece> pieces;
  /// In the order in which they open.
  std::vector<Brackets> brackets;
};

/// The author's layout, without the line breaks that the style forbids. The tree must have no error.
Layout read_layout(const SyntaxTree& tree);
/// Adds the line breaks that the style requires, and those that make long lines fit.
void break_lines(Layout& layout);
/// For each piece, how far a line that starts with it is indented.
std::vector<size_t> indentation(const Layout& layout);
std::string print(const Layout& layout, bool keeps_semicolons);

inline constexpr size_t line_width = 120;
inline constexpr size_t block_indent = 2;
inline constexpr size_t continuation_indent = 4;

}  // namespace vervet::vet::formatting
