#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>
#include <cctype>
#include <charconv>
#include <numeric>
#include <vector>

namespace vervet {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

/// Edits, with a swap of neighbours as one, and case ignored (Damerau, 1964).
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](char x, char y) {
    return std::tolower(static_cast<unsigned char>(x)) == std::tolower(static_cast<unsigned char>(y));
  };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

char32_t take_character(std::string_view& text) {
  const char* next = text.data();
  const auto character = Utf8::decode(next, text.data() + text.size());
  const bool valid = boost::locale::utf::is_valid_codepoint(character);
  text.remove_prefix(valid ? static_cast<size_t>(next - text.data()) : 1);
  return valid ? character : invalid_character;
}

std::u32string characters_of(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) characters += take_character(text);
  return characters;
}

void append_character(std::string& text, char32_t character) { Utf8::encode(character, std::back_inserter(text)); }

std::string replace_invalid_bytes(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const char32_t character = take_character(bytes);
    append_character(text, character == invalid_character ? replacement_character : character);
  }
  return text;
}

size_t count_characters(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, Utf8::is_lead));
}

std::string_view skip_characters(std::string_view text, size_t count) {
  for (; count > 0 && !text.empty(); --count) take_character(text);
  return text;
}

std::string shorten(std::string_view text, size_t limit) {
  if (skip_characters(text, limit).empty()) return std::string(text);
  return std::string(text.substr(0, text.size() - skip_characters(text, limit - 1).size())) + "…";
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const char32_t character = take_character(text);
    if (character == invalid_character || character < ' ' || character == 0x7F) {
      shown += fmt::format("\\x{:02x}", first);
    } else if ((character >= 0x80 && character < 0xA0) || character == 0x2028 || character == 0x2029 ||
               character == 0xFFFE || character == 0xFFFF) {
      shown += fmt::format("\\u{:04x}", static_cast<uint32_t>(character));
    } else {
      append_character(shown, character);
    }
  }
  return shown;
}

std::string suggest(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t longest_compared = 100;
  size_t best_distance = ((name.size() + 1) / 3) + 1;
  const std::string* best = nullptr;
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) > longest_compared || candidate == name) continue;
    if (const size_t distance = edit_distance(name, candidate); distance < best_distance) {
      best_distance = distance;
      best = &candidate;
    }
  }
  return best != nullptr ? fmt::format("did you mean '{}'?", *best) : "";
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::string percent_encoded(std::string_view path) {
  std::string encoded;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos;
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::optional<uint64_t> parse_whole_number(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string with_commas(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(uint64_t number, std::string_view noun, std::string_view plural) {
  if (number != 1 && !plural.empty()) return fmt::format("{} {}", with_commas(number), plural);
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string in_words(std::span<const std::string> parts, size_t limit) {
  if (parts.size() < 2) return join(parts);
  if (parts.size() > limit) return fmt::format("{} and {} more", join(parts.first(limit)), parts.size() - limit);
  return fmt::format("{} and {}", join(parts.first(parts.size() - 1)), parts.back());
}

std::string shell_command(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
             std::string_view("%+,-./:=@_").find(c) != std::string::npos;
    });
    quoted.push_back(is_plain ? word : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

std::string as_sentence(std::vector<std::string> clauses) {
  constexpr size_t most = 12;
  if (clauses.size() > most) {
    clauses.resize(most);
    return join(clauses) + ", …";
  }
  if (clauses.size() > 1) clauses.back().insert(0, "and ");
  return join(clauses);
}

}  // namespace vervet
