// Small tools for the text of messages.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vervet {

inline constexpr char32_t invalid_character = 0xFFFFFFFF;
inline constexpr char32_t replacement_character = 0xFFFD;

/// Removes the first UTF-8 character from non-empty `text`, and returns it, or `invalid_character`.
char32_t take_character(std::string_view& text);
std::u32string characters_of(std::string_view text);
void append_character(std::string& text, char32_t character);
/// `bytes` with `replacement_character` in place of each byte that is not UTF-8.
std::string replace_invalid_bytes(std::string_view bytes);
size_t count_characters(std::string_view text);
/// `text` without its first `count` characters.
std::string_view skip_characters(std::string_view text, size_t count);
/// At most `limit` characters of `text`, the last an ellipsis where some were dropped.
std::string shorten(std::string_view text, size_t limit);
/// `text` with control characters and broken UTF-8 written as escapes, so that a terminal only shows it.
std::string printable(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
/// A path as part of a URI (RFC 3986). Its slashes stay.
std::string percent_encoded(std::string_view path);
/// The number, if `text` is only decimal digits and they fit.
std::optional<uint64_t> parse_whole_number(std::string_view text);

/// "did you mean 'x'?" for the candidate that `name` is most likely a slip for, or nothing.
std::string suggest(std::string_view name, std::span<const std::string> candidates);

/// 1234567 as "1,234,567".
std::string with_commas(uint64_t number);
/// "1 state", "2,000 states".
std::string counted(uint64_t number, std::string_view noun, std::string_view plural = {});
std::string join(std::span<const std::string> parts, std::string_view separator = ", ");
/// "a, b and c", or "a, b and 7 more" where there are more than `limit`.
std::string in_words(std::span<const std::string> parts, size_t limit = 12);
/// The words as a POSIX shell needs them.
std::string shell_command(std::span<const std::string> words);
/// "a, b, and c". The last comma stays, because the clauses may have commas of their own.
std::string as_sentence(std::vector<std::string> clauses);

}  // namespace vervet
