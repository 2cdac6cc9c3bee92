#include "support/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <iterator>
#include <optional>
#include <utility>

#include "support/text.hpp"

namespace vervet {
namespace {

bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }

bool is_space(char32_t c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xA0 || c == 0x3000 || c == 0xFEFF; }

/// Beyond ASCII, all but the blocks of punctuation and symbols, where look-alikes of quotes and operators live.
bool is_letter(char32_t c) {
  if (c < 0x80) return c == '_' || std::isalpha(static_cast<int>(c)) != 0;
  return c >= 0xC0 && c != 0xD7 && c != 0xF7 && !(c >= 0x2000 && c <= 0x2BFF) && !(c >= 0x3000 && c <= 0x3004) &&
         c != 0xFEFF && c != replacement_character;
}

/// Some editors start a new line at these characters, and others do not.
bool is_ambiguous_line_end(char32_t c) { return c == '\v' || c == '\f' || c == 0x85 || c == 0x2028 || c == 0x2029; }

class Scanner {
 public:
  Scanner(const Span& text, const Lexicon& lexicon, ErrorLog& errors)
      : whole_(text), rest_(text.text()), lexicon_(lexicon), errors_(errors) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    while (!rest_.empty()) {
      const uint32_t begin = offset();
      const Token::Kind kind = next(begin);
      Token& token = tokens.emplace_back(Token{kind, since(begin), {}, std::exchange(malformed_, false)});
      if (!token.is_trivia()) token.description = std::exchange(description_, {});
    }
    return tokens;
  }

 private:
  uint32_t offset() const { return whole_.end - static_cast<uint32_t>(rest_.size()); }
  Span since(uint32_t begin) const { return {whole_.file, begin, offset()}; }

  void report(const Span& span, std::string message, std::string hint) {
    malformed_ = true;
    if (!errors_.is_full()) errors_.note({span, std::move(message), std::move(hint)});
  }

  bool skip(std::string_view text) {
    if (text.empty() || !rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  /// Takes the rest of a line comment. Text that an editor may show on the next line would look like code, and never be
  /// checked, so it is an error.
  std::string_view take_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    std::optional<std::pair<Span, uint32_t>> line_end;
    while (!rest_.empty() && rest_.front() != '\n') {
      const uint32_t begin = offset();
      const char32_t character = take_character(rest_);
      if (is_ambiguous_line_end(character) && !line_end) {
        line_end.emplace(since(begin), character);
      } else if (line_end && !is_space(character) && !is_ambiguous_line_end(character)) {
        report(line_end->first,
               fmt::format("some editors end this comment at U+{:04X}, and others do not", line_end->second),
               "replace that character with a line break or a space");
        rest_.remove_prefix(std::min(rest_.size(), rest_.find('\n')));
      }
    }
    return line;
  }

  bool skip_comment(uint32_t begin) {
    if (skip(lexicon_.description_comment)) {
      std::string_view line = take_line();
      line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t/")));
      line = line.substr(0, line.find_last_not_of(" \t") + 1);
      if (!description_.empty() && !line.empty()) description_ += ' ';
      description_ += line;
    } else if (skip(lexicon_.line_comment)) {
      take_line();
    } else if (skip("/*")) {
      const size_t end = rest_.find("*/");
      if (end == std::string_view::npos) report(since(begin), "this comment never ends", "close it with */");
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 2);
    }
    return offset() != begin;
  }

  void finish_string(uint32_t begin, std::string_view closing_quote) {
    while (!skip(closing_quote)) {
      skip("\\");
      if (rest_.empty() || (rest_.front() == '\n' && !lexicon_.strings_span_lines)) {
        report(since(begin), "this string never ends", lexicon_.strings_span_lines ? "" : "close it on the same line");
        return;
      }
      take_character(rest_);
    }
  }

  template <class Test>
  void skip_while(const Test& test) {
    for (std::string_view after = rest_; !after.empty() && test(take_character(after));) rest_ = after;
  }

  /// Consumes one token.
  Token::Kind next(uint32_t begin) {
    std::string_view after = rest_;
    const char32_t first = take_character(after);
    if (is_letter(first) || is_digit(first)) {
      skip_while([](char32_t c) { return is_letter(c) || is_digit(c); });
      return is_digit(first) ? Token::Kind::Number : Token::Kind::Word;
    }
    if (is_space(first)) {
      skip_while(is_space);
      return Token::Kind::Space;
    }
    if (skip_comment(begin)) return Token::Kind::Comment;
    for (size_t i = 0; i < lexicon_.quotes.size(); i += 2) {
      if (!skip(lexicon_.quotes[i])) continue;
      finish_string(begin, lexicon_.quotes[i + 1]);
      return Token::Kind::String;
    }
    if (std::ranges::any_of(lexicon_.symbols, [&](auto symbol) { return skip(symbol); })) return Token::Kind::Symbol;
    rest_ = after;
    const std::string_view text = since(begin).text();
    if (first == replacement_character) {
      report(since(begin), "this is not UTF-8 text", "save the file as UTF-8");
    } else {
      report(since(begin), fmt::format("unexpected character '{}'", printable(text)),
             advise(lexicon_.advice, "a token", text));
    }
    // This starts a comment in many languages, whose words would only be further errors.
    if (first == '#') take_line();
    return Token::Kind::Invalid;
  }

  Span whole_;
  std::string_view rest_;
  const Lexicon& lexicon_;
  ErrorLog& errors_;
  std::string description_;
  bool malformed_ = false;
};

}  // namespace

std::vector<Token> scan(const Span& text, const Lexicon& lexicon, ErrorLog& errors) {
  return Scanner(text, lexicon, errors).run();
}

std::string string_value(const Token& token) {
  std::string value;
  for (std::string_view rest = skip_characters(token.text(), 1); !rest.empty();) {
    char32_t character = take_character(rest);
    if (rest.empty()) break;
    if (character == '\\') {
      character = take_character(rest);
      character = character == 'n' ? '\n' : character == 't' ? '\t' : character;
    }
    append_character(value, character);
  }
  return value;
}

int64_t number_value(const Token& token) {
  std::string digits(token.text());
  std::erase(digits, '_');
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  int64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
  if (error == std::errc::result_out_of_range) throw InputError(token.span, "this number does not fit in 64 bits");
  if (error != std::errc() || stop != end)
    throw InputError(token.span, fmt::format("'{}' is not a number", token.span.quote()));
  return value;
}

TokenCursor::TokenCursor(const Span& text, const Lexicon& lexicon, ErrorLog& errors, unsigned max_nesting)
    : TokenCursor(text, scan(text, lexicon, errors), lexicon, max_nesting) {}

TokenCursor::TokenCursor(const Span& text, std::span<const Token> tokens, const Lexicon& lexicon, unsigned max_nesting)
    : ignores_case_(lexicon.ignores_case_of_keywords), advice_(lexicon.advice), max_nesting_(max_nesting) {
  std::ranges::remove_copy_if(tokens, std::back_inserter(tokens_), &Token::is_trivia);
  const uint32_t end = tokens_.empty() ? text.begin : tokens_.back().span.end;
  tokens_.push_back({Token::Kind::End, {text.file, end, end}});
}

bool TokenCursor::at(std::string_view text, size_t ahead) const {
  const Token& token = peek(ahead);
  if (token.span.end - token.span.begin != text.size() || token.kind == Token::Kind::String) return false;
  if (!ignores_case_) return token.text() == text;
  return std::ranges::equal(token.text(), text, [](unsigned char a, unsigned char b) { return std::tolower(a) == b; });
}

bool TokenCursor::at_any(std::span<const std::string_view> texts) const {
  return std::ranges::any_of(texts, [&](std::string_view text) { return at(text); });
}

const Token& TokenCursor::take() {
  const Token& token = peek();
  if (!at_end()) ++next_;
  return token;
}

bool TokenCursor::accept(std::string_view text) {
  if (!at(text)) return false;
  ++next_;
  return true;
}

const Token& TokenCursor::expect(std::string_view text) {
  if (!at(text)) fail(fmt::format("'{}'", text));
  return take();
}

void TokenCursor::fail(std::string_view what, std::string hint) const {
  const std::string found = at_end() ? "the end" : fmt::format("'{}'", peek().span.quote());
  throw InputError(peek().span, fmt::format("expected {}, found {}", what, found),
                   hint.empty() ? advise(advice_, what, peek().text()) : std::move(hint));
}

TokenCursor::Nesting::Nesting(TokenCursor& cursor) : cursor_(cursor) {
  if (cursor.depth_ == cursor.max_nesting_) {
    throw InputError(cursor.peek().span,
                     fmt::format("this is nested deeper than the limit of {}", cursor.max_nesting_));
  }
  ++cursor.depth_;
}

}  // namespace vervet
