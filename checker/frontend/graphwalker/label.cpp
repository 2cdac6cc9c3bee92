#include "frontend/graphwalker/label.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>

#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

constexpr std::string_view spaces = " \t\r\n";
constexpr std::string_view separators = " \t\r\n;";
constexpr std::array<std::string_view, 6> keywords{"SHARED", "INIT", "REQTAG", "weight", "dependency", "BLOCKED"};

/// Word processors and web pages leave these in text that is pasted from them.
bool is_unusual_space(char32_t c) {
  return c == '\f' || c == 0xA0 || (c >= 0x2000 && c <= 0x200B) || c == 0x2028 || c == 0x2029 || c == 0x202F ||
         c == 0x205F || c == 0x3000 || c == 0xFEFF;
}

class LabelParser {
 public:
  LabelParser(const std::string& text, const Span& element, const Location& origin)
      : whole_(text), element_(element), origin_(origin) {
    blank_out_comments(text);
    rest_ = text_;
  }

  Label run() {
    for (skip(spaces); !rest_.empty(); skip(spaces)) {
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
  /// Fills `text_`. Outside quotes, comments and unusual spaces become plain spaces, so every line keeps its place.
  void blank_out_comments(std::string_view text) {
    for (char32_t quote = 0; !text.empty();) {
      const bool after_space = text_.empty() || spaces.find(text_.back()) != std::string_view::npos;
      const bool is_block = text.starts_with("/*");
      if (quote == 0 && (is_block || (after_space && text.starts_with("//")))) {
        const size_t length = std::min(text.size(), text.find(is_block ? "*/" : "\n", 2));
        read_comment(text.substr(2, length - 2));
        const std::string_view comment = text.substr(0, length + (is_block ? 2 : 0));
        for (const char32_t character : characters_of(comment)) text_ += character == '\n' ? '\n' : ' ';
        text.remove_prefix(comment.size());
        continue;
      }
      const char32_t character = take_character(text);
      if (character == quote || character == '\n') {
        quote = 0;
      } else if (quote == 0 && (character == '"' || character == '\'')) {
        quote = character;
      }
      append_character(text_, quote == 0 && is_unusual_space(character) ? ' ' : character);
    }
  }

  /// GraphWalker skips comments, so a label can say in one what only Vervet reads.
  void read_comment(std::string_view comment) {
    const std::string trimmed = boost::trim_copy(std::string(comment));
    if (!boost::istarts_with(trimmed, test_values_key)) return;
    const size_t values = std::min(trimmed.size(), trimmed.find_first_not_of(" \t:", test_values_key.size()));
    label_.test_values.push_back(script_at(text_.size(), trimmed.substr(values)));
  }

  ScriptText script_at(size_t offset, std::string text) const {
    const std::string_view before = std::string_view(text_).substr(0, offset);
    const auto lines = static_cast<uint32_t>(std::ranges::count(before, '\n'));
    const auto indent =
        static_cast<uint32_t>(count_characters(lines == 0 ? before : before.substr(before.rfind('\n'))));
    return {std::move(text), origin_.line + lines, lines == 0 ? origin_.column + indent : indent};
  }

  ScriptText take_script(std::string_view end) {
    const size_t offset = text_.size() - rest_.size();
    ScriptText script = script_at(offset, take_until(end, true));
    script.is_global = script.text.find(global_prefix) != std::string::npos;
    return script;
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(element_.location(), fmt::format("cannot read the label '{}': {}", boost::trim_copy(whole_), why));
  }

  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(characters)));
  }

  /// The keyword that comes next, if one does, with the `:` or `=` that all but BLOCKED need.
  std::string_view keyword_ahead() const {
    for (const std::string_view keyword : keywords) {
      const bool has_one_case = keyword != "weight" && keyword != "dependency";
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
    if (!label_.guard.text.empty()) refuse("it has two guards");
    rest_.remove_prefix(1);
    skip(spaces);
    label_.guard = take_script("]");
    if (!rest_.starts_with(']')) refuse("its guard has no closing ']'");
    rest_.remove_prefix(1);
  }

  /// GraphWalker runs these statements as one script, so one `global.` makes all of them global.
  void read_scripts(std::vector<ScriptText>& scripts) {
    std::vector<ScriptText> statements;
    for (skip(separators); !rest_.empty(); skip(separators)) {
      if (rest_[0] == '[' || is_at_keyword_among_scripts() || is_at_name_among_scripts()) break;
      statements.push_back(take_script(";"));
    }
    const bool is_global = std::ranges::any_of(statements, &ScriptText::is_global);
    for (ScriptText& statement : statements) {
      statement.is_global = is_global;
      scripts.push_back(std::move(statement));
    }
  }

  /// Whether the slash that comes next begins an action. Any other slash is part of a requirement, as in `UC1/2.3`.
  bool is_at_action() const {
    const size_t word = rest_.find_first_not_of(spaces, 1);
    if (word == std::string_view::npos || std::isdigit(static_cast<unsigned char>(rest_[word])) != 0) return false;
    const size_t after = rest_.find_first_not_of(' ', rest_.find_first_of(" \t\r\n,;/?#[(=+-*%", word));
    if (after == std::string_view::npos) return false;
    constexpr std::array signs{"=", "+=", "-=", "*=", "%=", "++", "--", "("};
    constexpr std::array declarations{"var ", "let ", "const "};
    return std::ranges::any_of(signs, [&](const char* sign) { return rest_.substr(after).starts_with(sign); }) ||
           std::ranges::any_of(declarations, [&](const char* own) { return rest_.substr(word).starts_with(own); });
  }

  std::string take_requirement() {
    const char* const begin = rest_.data();
    take_until(",\r\n[/", false);
    while (rest_.starts_with('/') && !is_at_action()) {
      rest_.remove_prefix(1);
      take_until(",\r\n[/", false);
    }
    return boost::trim_copy(std::string(begin, rest_.begin()));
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
        label_.requirements.push_back(take_requirement());
      } while (rest_.starts_with(','));
      std::erase(label_.requirements, "");
      return;
    }
    // A dependency plays no part here.
    const std::string value = take_until(" \t\r\n[/", false);
    if (keyword == "SHARED") label_.shared_state = value;
    if (keyword == "weight") label_.weight = read_weight(value);
  }

  const std::string& whole_;
  const Span& element_;
  const Location& origin_;
  std::string text_;
  std::string_view rest_;
  Label label_;
};

}  // namespace

Label parse_label(const std::string& text, const Span& element, const Location& origin) {
  return LabelParser(text, element, origin).run();
}

}  // namespace vervet::graphwalker
