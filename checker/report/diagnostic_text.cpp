#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

std::string place_with_column(const Location& where) {
  return where.line > 0 ? fmt::format("{}:{}:{}", where.file, where.line, where.column) : where.file;
}

}  // namespace

std::string one_line(const Diagnostic& diagnostic) {
  const std::string place = place_with_column(diagnostic.where);
  return (place.empty() ? "" : place + ": ") + diagnostic.message +
         (diagnostic.hint.empty() ? "" : " (" + diagnostic.hint + ")");
}

std::vector<std::string> printable_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(printable(line));
  return lines;
}

void write_diagnostic(std::ostream& out, const Diagnostic& diagnostic, std::string_view severity, Palette palette) {
  const Location& where = diagnostic.where;
  const Result colour = severity == "error" ? Result::Violated : Result::Incomplete;
  const std::string place = where.line == 0 && where.file.empty() ? "vervet" : place_with_column(where);
  out << palette.bold(printable(place) + ":") << ' ' << palette.as(colour, std::string(severity) + ":") << ' '
      << palette.bold(printable(diagnostic.message)) << '\n';
  const std::string hint = printable(diagnostic.hint);
  if (diagnostic.source_line.empty()) {
    if (!hint.empty()) out << "  " << hint << '\n';
    return;
  }
  // Only the part around the caret is shown of a very long line.
  constexpr size_t widest = 160;
  const size_t skipped = where.column > widest ? where.column - (widest / 2) : 0;
  std::string line = shorten(skip_characters(diagnostic.source_line, skipped), widest + (widest / 2));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  const std::string carets(std::min<size_t>(diagnostic.width, widest / 2), '^');
  out << fmt::format("{:>5} | {}\n{:>5} | {:{}}{}{}{}\n", where.line, printable(line), "", "",
                     where.column - 1 - skipped, palette.as(colour, carets), hint.empty() ? "" : " ", hint);
}

}  // namespace vervet
