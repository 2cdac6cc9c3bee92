#include "frontend/graphwalker/label.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

constexpr std::string_view spaces = " \t\r\n";
constexpr std::array<std::string_view, 6> keywords{"SHARED", "INIT", "REQTAG", "weight", "dependency", "BLOCKED"};

class LabelParser {
 public:
  LabelParser(const std::string& text, const Span& where)
      : whole_(text), where_(where), text_(without_comments(text)) {}

  Label run() {
    while (skip(spaces), !rest_.empty()) {
      if (const std::string_view keyword = keyword_ahead(); !keyword.empty()) {
        read_part(keyword);
      } else if (rest_[0] == '[') {
        read_guard();
      } else if (rest_[0] == '/') {
        rest_.remove_prefix(1);
        read_scripts(label_.actions);
      } else if (label_.name.empty()) {
        label_.name = take_until(" \t\r\n[/", false);
      } else {
        refuse(fmt::format("'{}' is neither a [guard], a /action nor a keyword", take_until(spaces, false)));
      }
    }
    return std::move(label_);
  }

 private:
  static std::string without_comments(std::string_view text) {
    std::string kept;
    for (char quote = 0; !text.empty();) {
      const bool after_space = kept.empty() || spaces.find(kept.back()) != std::string_view::npos;
      if (quote == 0 && text.starts_with("/*")) {
        text.remove_prefix(std::min(text.size() - 2, text.find("*/", 2)) + 2);
        kept += ' ';
      } else if (quote == 0 && after_space && text.starts_with("//")) {
        text.remove_prefix(std::min(text.size(), text.find('\n')));
      } else {
        if (text[0] == quote || text[0] == '\n') {
          quote = 0;
        } else if (quote == 0 && (text[0] == '"' || text[0] == '\'')) {
          quote = text[0];
        }
        kept += text[0];
        text.remove_prefix(1);
      }
    }
    return kept;
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(where_.location(), fmt::format("cannot read the label '{}': {}", boost::trim_copy(whole_), why));
  }

  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(characters)));
  }

  /// The keyword that comes next, if one does, with the `:` or `=` that all but BLOCKED need.
  std::string_view keyword_ahead() const {
    for (const std::string_view keyword : keywords) {
      const bool has_one_case = keyword != "weight";
      if (!(has_one_case ? rest_.starts_with(keyword) : boost::istarts_with(rest_, keyword))) continue;
      const std::string_view after = rest_.substr(keyword.size());
      const size_t sign = after.find_first_not_of(" \t");
      const bool has_sign = sign != std::string_view::npos && (after[sign] == ':' || after[sign] == '=');
      if (keyword == "BLOCKED" ? after.empty() || after.find_first_of(" \t\r\n[/") == 0 : has_sign) return keyword;
    }
    return {};
  }

  /// `weight = 2;` assigns a variable, and `weight = 2` does not.
  bool is_at_keyword_among_scripts() const {
    const std::string_view keyword = keyword_ahead();
    if (keyword != "weight" && keyword != "dependency") return !keyword.empty();
    const size_t end = rest_.find_first_not_of(" \t=0123456789.", keyword.size());
    const bool has_number = rest_.substr(0, end).find_first_of("0123456789") != std::string_view::npos;
    return has_number &&
           (end == std::string_view::npos || std::string_view(";+-*%,").find(rest_[end]) == std::string_view::npos);
  }

  /// Up to one of `ends` or a keyword. In a script, what stands in quotes or brackets ends nothing.
  std::string take_until(std::string_view ends, bool is_script) {
    std::string taken;
    int depth = 0;
    for (char quote = 0; !rest_.empty(); rest_.remove_prefix(1)) {
      const char c = rest_[0];
      if (depth == 0 && quote == 0) {
        const bool after_space = !taken.empty() && spaces.find(taken.back()) != std::string_view::npos;
        if (ends.find(c) != std::string_view::npos) break;
        if (after_space && ends != "]" && (is_script ? is_at_keyword_among_scripts() : !keyword_ahead().empty())) break;
      }
      if (quote != 0) {
        if (c == quote && taken.back() != '\\') quote = 0;
      } else if (is_script) {
        if (c == '"' || c == '\'') quote = c;
        depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
      }
      taken += c;
    }
    return boost::trim_copy(taken);
  }

  /// A word that no operator follows, after the last action.
  bool is_at_name_among_scripts() const {
    const size_t end = rest_.find_first_of(" \t\r\n[=+-*%/(;");
    const size_t next = rest_.find_first_not_of(spaces, end);
    return label_.name.empty() &&
           (next == std::string_view::npos || rest_[next] == '[' ||
            std::ranges::any_of(keywords, [&](auto keyword) { return rest_.substr(next).starts_with(keyword); }));
  }

  void read_guard() {
    if (!label_.guard.empty()) refuse("it has two guards");
    rest_.remove_prefix(1);
    label_.guard = take_until("]", true);
    if (!rest_.starts_with(']')) refuse("its guard has no closing ']'");
    rest_.remove_prefix(1);
  }

  void read_scripts(std::vector<std::string>& scripts) {
    while (skip(" \t\r\n;"),
           !rest_.empty() && rest_[0] != '[' && !is_at_keyword_among_scripts() && !is_at_name_among_scripts()) {
      scripts.push_back(take_until(";", true));
    }
  }

  void read_part(std::string_view keyword) {
    rest_.remove_prefix(keyword.size());
    if (keyword == "BLOCKED") {
      label_.blocked = true;
      return;
    }
    skip(" \t:=");
    if (keyword == "INIT") return read_scripts(label_.model_actions);
    if (keyword == "REQTAG") {
      do {
        skip(" \t\r\n,");
        if (!keyword_ahead().empty()) break;
        label_.requirements.push_back(take_until(",\r\n[/", false));
      } while (rest_.starts_with(','));
      std::erase(label_.requirements, "");
      return;
    }
    // A weight or a dependency only steers random walks.
    const std::string value = take_until(" \t\r\n[/", false);
    if (keyword == "SHARED") label_.shared_state = value;
  }

  const std::string& whole_;
  const Span& where_;
  std::string text_;
  std::string_view rest_ = text_;
  Label label_;
};

}  // namespace

Label parse_label(const std::string& text, const Span& where) { return LabelParser(text, where).run(); }

}  // namespace vervet::graphwalker
