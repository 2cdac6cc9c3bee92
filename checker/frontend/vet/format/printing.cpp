// Writes a layout as text. The statements after labels, and the comments after code, line up with their neighbours.
#include <algorithm>
#include <functional>

#include "frontend/vet/format/layout.hpp"
#include "support/text.hpp"

namespace vervet::vet::formatting {
namespace {

struct Line {
  size_t indent = 0;
  std::string label;
  std::string code;
  /// The `//` comment after the code.
  std::string_view comment;

  std::string text() const { return std::string(indent, ' ') + label + code; }
};

class LinePrinter {
 public:
  std::vector<Line> lines = std::vector<Line>(1);

  void add_comment(const Comment& comment, size_t indent) {
    add_breaks(comment.breaks, indent);
    if (comment.text.starts_with("//") && has_begun()) {
      lines.back().comment = comment.text;
    } else {
      add_text(comment.text, true);
    }
  }

  void add_piece(const Piece& piece, size_t indent) {
    add_breaks(piece.breaks, indent);
    add_text(piece.text, piece.has_space || (!piece.comments.empty() && piece.text != "," && piece.text != ")"));
    if (piece.ends_label && follows_first_label_) std::swap(lines.back().label, lines.back().code);
    follows_first_label_ =
        piece.begins == Begins::Label && lines.back().label.empty() && lines.back().code == piece.text;
  }

 private:
  bool has_begun() const { return !lines.back().code.empty() || !lines.back().label.empty(); }

  void add_breaks(unsigned breaks, size_t indent) {
    if (breaks == 0 || !has_begun()) return;
    lines.resize(lines.size() + breaks);
    lines.back().indent = indent;
  }

  void add_text(std::string_view text, bool has_space) {
    if (has_space && has_begun() && !text.empty()) lines.back().code += ' ';
    lines.back().code += text;
  }

  bool follows_first_label_ = false;
};

/// In each run of neighbouring lines that have a column and the same indentation, pads what stands before the column.
void align(std::vector<Line>& lines, const std::function<bool(const Line&)>& has_column, std::string Line::* padded,
           const std::function<size_t(const Line&)>& width) {
  for (auto first = lines.begin(); first != lines.end();) {
    first = std::find_if(first, lines.end(), has_column);
    const auto end = std::find_if(first, lines.end(),
                                  [&](const Line& line) { return !has_column(line) || line.indent != first->indent; });
    size_t widest = 0;
    for (auto line = first; line != end; ++line) widest = std::max(widest, width(*line));
    for (; first != end; ++first) ((*first).*padded).append(widest - width(*first), ' ');
  }
}

}  // namespace

std::string print(const Layout& layout, bool keeps_semicolons) {
  const std::vector<size_t> indents = indentation(layout);
  LinePrinter printer;
  for (size_t index = 0; index < layout.pieces.size(); ++index) {
    const Piece& piece = layout.pieces[index];
    if (keeps_semicolons && index > 0 && piece.had_semicolon && (piece.starts_line() || piece.separator.empty())) {
      printer.lines.back().code += ';';
    } else if (!piece.starts_line()) {
      printer.lines.back().code += piece.separator;
    }
    const bool closes = piece.text == ")" || piece.text == "]" || piece.text == "}";
    for (const Comment& comment : piece.comments)
      printer.add_comment(comment, indents[index] + (closes ? block_indent : 0));
    printer.add_piece(piece, indents[index]);
  }
  std::vector<Line>& lines = printer.lines;
  lines.pop_back();
  align(
      lines, [](const Line& line) { return !line.label.empty() && !line.code.empty(); }, &Line::label,
      [](const Line& line) { return count_characters(line.label); });
  align(
      lines, [](const Line& line) { return !line.comment.empty() && line.code.find('\n') == std::string::npos; },
      &Line::code, [](const Line& line) { return count_characters(line.text()); });
  std::string text;
  for (const Line& line : lines) {
    text += line.text();
    if (!line.comment.empty()) text.append("  ").append(line.comment);
    text += '\n';
  }
  return text;
}

}  // namespace vervet::vet::formatting
