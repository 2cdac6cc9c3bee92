#include "frontend/graphwalker/load.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/locale/utf.hpp>

#include "frontend/graphwalker/lowering.hpp"
#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

bool has_utf16_mark(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

/// The encoding that a byte-order mark or an XML declaration names. It is empty for UTF-8.
std::string encoding_of(std::string_view bytes) {
  if (has_utf16_mark(bytes)) return "UTF-16";
  // GraphWalker itself writes UTF-8 under a declaration of Latin-1.
  if (!bytes.starts_with("<?xml") || replace_invalid_bytes(bytes) == bytes) return "";
  const std::string_view declaration = bytes.substr(0, bytes.find("?>"));
  const size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == std::string_view::npos) return "";
  const std::string name(declaration.substr(quote + 1, declaration.find(declaration[quote], quote + 1) - quote - 1));
  return boost::iequals(name, "UTF-8") ? "" : name;
}

std::optional<std::string> from_utf16(std::string_view bytes) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  const size_t high = bytes[0] == '\xFE' ? 0 : 1;
  std::u16string units;
  for (size_t at = 2; at < bytes.size(); at += 2)
    units += static_cast<char16_t>((static_cast<uint8_t>(bytes[at + high]) << 8) |
                                   static_cast<uint8_t>(bytes[at + 1 - high]));
  std::string text;
  for (auto next = units.begin(); next != units.end();) {
    const char32_t character = boost::locale::utf::utf_traits<char16_t>::decode(next, units.end());
    if (!boost::locale::utf::is_valid_codepoint(character)) return std::nullopt;
    append_character(text, character);
  }
  return text;
}

/// It is Latin-1, except for the bytes that are control characters there.
std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u32string_view from_0x80 = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  std::string text;
  for (const char byte : bytes) {
    const char32_t code = static_cast<uint8_t>(byte);
    append_character(text, code >= 0x80 && code < 0xA0 ? from_0x80[code - 0x80] : code);
  }
  return text;
}

/// The static program has no iconv, so the usual encodings do without it.
std::optional<std::string> to_utf8(std::string bytes, const std::string& encoding) {
  if (has_utf16_mark(bytes)) return from_utf16(bytes);
  if (boost::iequals(encoding, "ISO-8859-1") || boost::iequals(encoding, "windows-1252"))
    return from_windows_1252(bytes);
  constexpr size_t most_growth = 3;
  std::string text(bytes.size() * most_growth, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  if (iconv_t converter = iconv_open("UTF-8", encoding.c_str()); reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left > 0) return std::nullopt;
  text.resize(text.size() - out_left);
  return text;
}

std::string read_as_utf8(const std::string& path) {
  std::string bytes = read_file(path);
  const std::string encoding = encoding_of(bytes);
  if (encoding.empty()) return bytes;
  if (std::optional<std::string> text = to_utf8(std::move(bytes), encoding)) return *std::move(text);
  throw InputError(Location{path}, fmt::format("cannot read this file as {}", encoding), "save the file as UTF-8");
}

}  // namespace

std::unique_ptr<ir::Model> load(const ir::LoadOptions& options) {
  account_for_defines(options, {});
  auto model = std::make_unique<ir::Model>();
  const auto drawing = std::make_shared<Drawing>();
  ErrorLog errors;
  for (const std::string& path : options.paths) {
    errors.attempt([&] {
      const SourceFile& file = model->sources.emplace_back(path, read_as_utf8(path));
      (boost::iends_with(path, ".json") ? read_json : read_graphml)(file, *drawing);
    });
  }
  errors.throw_if_failed();
  const auto start_element = options.format_options.find("start-element");
  drawing->finish(start_element != options.format_options.end() ? start_element->second : "", model->embedded_sources);

  const ScriptAnalysis scripts(*drawing, options);
  lower(*model, drawing, scripts, options);
  model->imposed_bound = scripts.widest_bound;
  model->has_merged_states =
      std::ranges::count(scripts.variables, ScriptVariable::Limit::Cap, &ScriptVariable::limit) > 0;
  model->is_error_free = !scripts.may_fail();
  model->warnings = drawing->warnings;
  for (size_t index = 0; index < drawing->edges.size() && options.warns_of_dead_code; ++index) {
    const DrawnEdge& edge = drawing->edges[index];
    if (const auto why = drawing->why_no_path(index))
      model->warnings.emplace_back(edge.span.location(), fmt::format("the edge {} is dead: {}", edge.title, *why));
  }
  return model;
}

}  // namespace vervet::graphwalker
