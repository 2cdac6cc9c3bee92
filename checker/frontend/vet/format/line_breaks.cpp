// Line breaks are only ever added here, until no rule asks for another. Each one that is added is also one that an
// author may write, so formatting the result again finds nothing to do.
#include <algorithm>
#include <set>
#include <span>

#include "frontend/vet/format/layout.hpp"
#include "support/text.hpp"

namespace vervet::vet::formatting {
namespace {

/// Returns whether that is a change.
bool start_line(Piece& piece) {
  if (piece.starts_line()) return false;
  piece.breaks = 1;
  return true;
}

/// Returns whether it added any.
bool add_required_breaks(Layout& layout) {
  std::vector<Piece>& pieces = layout.pieces;
  std::vector<size_t> line_of;
  line_of.reserve(pieces.size());
  for (const Piece& piece : pieces)
    line_of.push_back((line_of.empty() ? 0 : line_of.back()) + (piece.starts_line() ? 1 : 0));
  std::set<const Syntax*> on_several_lines;
  for (const Brackets& pair : layout.brackets) {
    if (pair.group != nullptr && line_of[pair.open] != line_of[pair.close]) on_several_lines.insert(pair.group);
  }

  bool changed = false;
  std::vector<bool> is_open_on_several;
  auto next_pair = layout.brackets.begin();
  for (size_t index = 0; index < pieces.size(); ++index) {
    Piece& piece = pieces[index];
    is_open_on_several.resize(piece.depth);
    const bool needs_own_line = piece.begins == Begins::Arm || piece.begins == Begins::Label;
    const bool follows_several_lines = piece.sibling && line_of[*piece.sibling] != line_of[index - 1];
    if ((index > 0 && piece.begins == Begins::Declaration) || follows_several_lines ||
        (needs_own_line && is_open_on_several.back())) {
      changed |= start_line(piece);
    }
    if (next_pair == layout.brackets.end() || next_pair->open != index) continue;
    const Brackets& pair = *next_pair++;
    const bool is_spread = on_several_lines.contains(pair.group) || pieces[index + 1].starts_line();
    is_open_on_several.push_back(is_spread);
    if (!is_spread || pair.close == index + 1) continue;
    changed |= start_line(pieces[index + 1]);
    changed |= start_line(pieces[pair.close]);
  }
  return changed;
}

/// The columns that a piece adds to a line which has begun. Comments are not counted, because they cannot be broken.
size_t width_of(const Piece& piece) {
  return piece.separator.size() + (piece.has_space ? 1 : 0) + count_characters(piece.text);
}

/// Breaks a line that is too long at the best kind of place that it has, and returns whether it did.
bool wrap(std::span<Piece> line, size_t indent) {
  using Rank = std::pair<unsigned, WrapPoint>;
  std::vector<size_t> ends{indent + count_characters(line[0].text)};
  std::optional<Rank> best;
  const auto rank_of = [&](size_t index) -> std::optional<Rank> {
    const Piece& piece = line[index];
    if (!piece.wrap_point) return std::nullopt;
    // The braces themselves stand one level further out than what they hold.
    return Rank{piece.depth - (piece.wrap_point == WrapPoint::Braces ? 1 : 0), *piece.wrap_point};
  };
  for (size_t index = 1; index < line.size(); ++index) {
    ends.push_back(ends.back() + width_of(line[index]));
    if (const auto rank = rank_of(index); rank && (!best || *rank < *best)) best = rank;
  }
  if (ends.back() <= line_width || !best) return false;

  // Each line takes as many of the parts between those places as fit.
  size_t removed = 0;
  const size_t none = 0;
  size_t last_place = none;
  for (size_t index = 1; index < line.size(); ++index) {
    if (rank_of(index) == best) last_place = index;
    const bool overflows = ends[index] > line_width + removed;
    if (last_place == none || (!overflows && best->second != WrapPoint::Braces)) continue;
    start_line(line[last_place]);
    const size_t start = ends[last_place] - count_characters(line[last_place].text);
    removed = start - std::min(start, indent + continuation_indent);
    last_place = none;
  }
  return true;
}

bool wrap_long_lines(Layout& layout) {
  const std::vector<size_t> indents = indentation(layout);
  bool changed = false;
  for (size_t first = 0, end = 1; end < layout.pieces.size(); ++end) {
    if (!layout.pieces[end].starts_line()) continue;
    changed |= wrap(std::span(layout.pieces).subspan(first, end - first), indents[first]);
    first = end;
  }
  return changed;
}

}  // namespace

void break_lines(Layout& layout) {
  for (const Brackets& pair : layout.brackets) {
    if (pair.group != nullptr && pair.close > pair.open + 1)
      layout.pieces[pair.open + 1].wrap_point = WrapPoint::Braces;
  }
  while (add_required_breaks(layout) || wrap_long_lines(layout)) {
  }
}

std::vector<size_t> indentation(const Layout& layout) {
  struct Indents {
    size_t close = 0;
    size_t item = 0;
    size_t continuation = continuation_indent;
  };
  std::vector<Indents> open(1);
  std::vector<size_t> indents;
  size_t line_indent = 0;
  auto next_pair = layout.brackets.begin();
  for (size_t index = 0; index < layout.pieces.size(); ++index) {
    const Piece& piece = layout.pieces[index];
    if (open.size() > piece.depth + 1) {
      indents.push_back(open.back().close);
      open.pop_back();
    } else {
      indents.push_back(piece.begins != Begins::Nothing || piece.text.empty() ? open.back().item
                                                                              : open.back().continuation);
    }
    if (piece.starts_line()) line_indent = indents.back();
    if (next_pair == layout.brackets.end() || next_pair->open != index) continue;
    const size_t base = next_pair->is_block ? open.back().item : line_indent;
    if (layout.pieces[index + 1].starts_line()) {
      open.push_back({base, base + block_indent, base + block_indent + continuation_indent});
    } else {
      open.push_back({base, base + continuation_indent, base + continuation_indent});
    }
    ++next_pair;
  }
  return indents;
}

}  // namespace vervet::vet::formatting
