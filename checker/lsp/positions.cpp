#include "lsp/positions.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "support/text.hpp"

namespace vervet::lsp {
namespace {

uint32_t code_units(char32_t character) { return character > 0xFFFF && character != invalid_character ? 2 : 1; }

}  // namespace

std::string path_of_uri(const std::string& uri) {
  if (!uri.starts_with("file:")) return uri;
  const size_t start = uri.starts_with("file://") ? uri.find('/', std::size("file://") - 1) : std::size("file:") - 1;
  std::string path;
  for (size_t index = start; index < uri.size(); ++index) {
    uint8_t byte = 0;
    const char* digits = uri.data() + index + 1;
    const bool is_escape =
        uri[index] == '%' && index + 2 < uri.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(byte) : uri[index];
    if (is_escape) index += 2;
  }
  return path;
}

std::string uri_of_path(const std::string& path) {
  std::error_code unknown;
  return "file://" + percent_encoded(std::filesystem::absolute(path, unknown).string());
}

uint32_t offset_of(std::string_view text, const json::value& parameters, const std::string& pointer) {
  const uint32_t column = number_at(parameters, pointer + "/character");
  std::string_view rest = text;
  for (uint32_t line = number_at(parameters, pointer + "/line"); line > 0 && !rest.empty(); --line) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_of("\r\n")));
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest.size()));
  }
  for (uint32_t units = 0; units < column && !rest.empty() && rest[0] != '\n' && rest[0] != '\r';)
    units += code_units(take_character(rest));
  return static_cast<uint32_t>(text.size() - rest.size());
}

json::object position_of(const Location& where, std::string_view line) {
  uint32_t units = 0;
  for (uint32_t column = 1; column < where.column; ++column)
    units += line.empty() ? 1 : code_units(take_character(line));
  return {{"line", std::max(where.line, 1U) - 1}, {"character", units}};
}

json::object position_of(const SourceFile& file, uint32_t offset) {
  const Location where = file.locate(offset);
  return position_of(where, file.line(where.line));
}

json::object range_of(const Span& span) {
  return {{"start", position_of(*span.file, span.begin)}, {"end", position_of(*span.file, span.end)}};
}

json::object range_of(const Diagnostic& diagnostic) {
  Location end = diagnostic.where;
  end.column =
      std::min(end.column + diagnostic.width, static_cast<uint32_t>(count_characters(diagnostic.source_line)) + 1);
  end.column = std::max(end.column, diagnostic.where.column);
  return {{"start", position_of(diagnostic.where, diagnostic.source_line)},
          {"end", position_of(end, diagnostic.source_line)}};
}

}  // namespace vervet::lsp
