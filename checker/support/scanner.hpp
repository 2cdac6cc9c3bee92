// The parts of reading source text that every language here shares: tokens, comments, and a cursor for a parser.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/advice.hpp"
#include "support/source.hpp"

namespace vervet {

struct Token {
// GCC 12 takes the scoped enumerator Word to shadow the type of that name.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
  enum class Kind : uint8_t { Word, Number, String, Symbol, End, Space, Comment, Invalid };
#pragma GCC diagnostic pop

  Kind kind = Kind::End;
  Span span;
  /// The comment lines that describe what starts here.
  std::string description;
  /// Whether the scanner found an error in it.
  bool malformed = false;

  std::string_view text() const { return span.text(); }
  /// Whether a parser skips it.
  bool is_trivia() const { return kind == Kind::Space || kind == Kind::Comment || kind == Kind::Invalid; }
};

struct Lexicon {
  std::string_view line_comment;
  /// Empty if the language has none.
  std::string_view description_comment;
  /// Longer ones first.
  std::span<const std::string_view> symbols;
  /// Pairs of an opening and a closing quote.
  std::span<const std::string_view> quotes;
  bool ignores_case_of_keywords = false;
  bool strings_span_lines = false;
  /// For errors that have no hint of their own. A bad character is found where "a token" is expected.
  std::span<const Advice> advice;
};

/// The tokens of a stretch of text, which hold all of its characters. Errors are noted in the log, and never thrown.
std::vector<Token> scan(const Span& text, const Lexicon& lexicon, ErrorLog& errors);
/// The text between a string's quotes, with its escapes resolved.
std::string string_value(const Token& token);
/// A decimal or `0x` number, which may contain `_`. Throws InputError.
int64_t number_value(const Token& token);

class TokenCursor {
 public:
  TokenCursor(const Span& text, const Lexicon& lexicon, ErrorLog& errors, unsigned max_nesting);
  /// Goes over those of `tokens` that are not trivia, and then an End. `text` is what they were scanned from.
  TokenCursor(const Span& text, std::span<const Token> tokens, const Lexicon& lexicon, unsigned max_nesting);

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  const Token& previous() const { return tokens_[next_ > 0 ? next_ - 1 : 0]; }
  bool at_end() const { return peek().kind == Token::Kind::End; }
  /// Whether a token is this word or symbol.
  bool at(std::string_view text, size_t ahead = 0) const;
  bool at_any(std::span<const std::string_view> texts) const;
  const Token& take();
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  /// Throws "expected `what`, found …".
  [[noreturn]] void fail(std::string_view what, std::string hint = {}) const;
  /// From the start of `first` to the end of the last token taken.
  Span since(const Span& first) const { return first.through(previous().span); }
  size_t position() const { return next_; }
  void rewind(size_t position) { next_ = position; }

  /// Counts one level of nesting while it lives, and refuses too many.
  class Nesting {
   public:
    explicit Nesting(TokenCursor& cursor);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --cursor_.depth_; }

   private:
    TokenCursor& cursor_;
  };

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
  bool ignores_case_;
  std::span<const Advice> advice_;
  unsigned depth_ = 0;
  unsigned max_nesting_;
};

}  // namespace vervet
