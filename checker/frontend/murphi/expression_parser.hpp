// The half of the parser that reads expressions and types. A word that only one dialect reserves is a keyword
// only where it cannot be a name, so that the models of both are read as their authors meant them.
#pragma once

#include <set>

#include "frontend/murphi/syntax.hpp"
#include "support/scanner.hpp"

namespace vervet::murphi {

using Parts = std::vector<Syntax>;

template <class... Each>
Parts parts_of(Each... each) {
  Parts parts;
  (parts.push_back(std::move(each)), ...);
  return parts;
}

class ExpressionParser {
 public:
  ExpressionParser(const SourceFile& file, ErrorLog& errors);

  Syntax expression();
  /// Reads one or more expressions, with commas between them.
  Syntax expressions();

  TokenCursor in;

 protected:
  /// A node that reaches from `first` to the last token taken.
  Syntax finish(Form form, Span first, Parts parts = {}, Span word = {});
  bool at_name(size_t ahead = 0) const;
  bool at_infix(size_t ahead) const;
  bool at_declared_names() const { return at_name() && (in.at(":", 1) || in.at(",", 1)); }
  /// Takes `word(` unless the model has a routine of that name.
  bool accept_built_in(std::string_view word);
  bool accept_assignment() { return in.accept(":=") || in.accept("≔"); }
  void skip_semicolons();
  void expect_do();
  void expect_end(std::string_view construct, const Span& opened_at);

  Span name();
  int64_t number();
  Syntax designator();
  Syntax type();
  /// `a, b: type`.
  Syntax typed_names(Form form);
  Syntax names();
  Syntax quantifiers();
  Syntax slot();
  /// What follows the parenthesis in `(i: multiset, condition)`.
  Syntax over_multiset(Form form, Span first);

  std::set<std::string_view> routines_;

 private:
  Syntax operand();
  Syntax infix(int level);
  Syntax primary();
  Syntax quantified(Form form, std::string_view keyword);
  Syntax members(Form form, Span first);
};

}  // namespace vervet::murphi
