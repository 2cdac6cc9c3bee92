// From the syntax tree to a layout: where spaces go, and where a line may break.
#include <algorithm>
#include <map>
#include <utility>

#include "frontend/vet/format/layout.hpp"

namespace vervet::vet::formatting {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, text) != texts.end();
}

bool has_arms(const Syntax& node) { return node.is(Statement::Match) || node.is(Expression::Match); }

/// The body of an arm is a block even where it is one statement without braces.
bool has_body_braces(const Syntax& node) {
  return node.is(Statement::Block, "{") || has_arms(node) || node.is(Declaration::Enum) || node.is(Declaration::Record);
}

std::optional<WrapPoint> wrap_point_before(std::string_view text, const Syntax& owner) {
  static const std::map<std::string_view, WrapPoint> operators{
      {"implies", WrapPoint::Implies}, {"or", WrapPoint::Or},         {"and", WrapPoint::And},
      {"+", WrapPoint::Sum},           {"-", WrapPoint::Sum},         {"|", WrapPoint::Sum},
      {"*", WrapPoint::Product},       {"==", WrapPoint::Comparison}, {"!=", WrapPoint::Comparison}};
  if ((owner.is(Expression::Binary) || owner.is(Part::Pattern)) && operators.contains(text)) return operators.at(text);
  if (owner.is(Expression::Comprehension)) return WrapPoint::List;
  if (owner.is(Expression::Conditional) && text != "if") return WrapPoint::Branch;
  const bool is_declaration = std::holds_alternative<Declaration>(owner.kind);
  if (is_declaration && is_one_of(text, {"when", "assume", "urgent", "with"})) return WrapPoint::Clause;
  return std::nullopt;
}

class LayoutReader {
 public:
  explicit LayoutReader(const SyntaxTree& tree) : tree_(tree) {}

  Layout read() && {
    visit(tree_.root, tree_.root, false);
    next_.breaks = 1;
    layout_.pieces.push_back(std::move(next_));
    return std::move(layout_);
  }

 private:
  /// What is known of a token that was added.
  struct Seen {
    std::string_view text;
    const Syntax* owner = nullptr;
    /// Whether it is an operator that has no spaces around it.
    bool is_tight = false;
    /// Whether it is a keyword or a name. A name is never a keyword, whatever it is spelt like.
    bool is_keyword = false;
  };

  /// `in_range` is true for the bounds of a range, which are written without spaces, as in `0..N-1`.
  void visit(const Syntax& node, const Syntax& group, bool in_range) {
    in_range = node.is(Expression::Binary, "..") ||
               (in_range && (node.is(Expression::Binary) || node.is(Expression::Parenthesised)));
    uint32_t position = node.span.begin;
    const auto add_up_to = [&](uint32_t end) {
      for (const Token& token : tree_.tokens_in({node.span.file, position, end})) add(token, node, group, in_range);
    };
    std::optional<size_t> sibling;
    const Syntax* before = nullptr;
    for (const Syntax& child : node.children) {
      add_up_to(child.span.begin);
      if (node.is(Part::File)) next_.begins = Begins::Declaration;
      if (node.is(Statement::Block, "{") || child.is(Part::Arm)) {
        begin_item(node, child, before, sibling);
        sibling = layout_.pieces.size();
        before = &child;
      }
      const bool is_branch =
          (node.is(Statement::If) || node.is(Statement::Either)) && child.role != Syntax::Role::Condition;
      visit(child, is_branch ? group : child, in_range);
      if (child.is(Part::Annotation)) next_.begins = Begins::Declaration;
      position = child.span.end;
    }
    add_up_to(node.span.end);
  }

  void begin_item(const Syntax& parent, const Syntax& item, const Syntax* before, std::optional<size_t> sibling) {
    next_.begins = item.is(Part::Arm) ? Begins::Arm : item.is(Statement::Label) ? Begins::Label : Begins::Statement;
    if (before == nullptr || before->is(Statement::Label) || before->is(Statement::Annotation)) return;
    next_.sibling = sibling;
    next_.wrap_point = WrapPoint::Statement;
    if (previous_.text != ",") next_.separator = parent.is(Expression::Match) ? "," : ";";
  }

  void add(const Token& token, const Syntax& owner, const Syntax& group, bool in_range) {
    const std::string_view text = token.text();
    if (token.kind == Token::Kind::Space) {
      const auto breaks = static_cast<unsigned>(std::min<ptrdiff_t>(2, std::ranges::count(text, '\n')));
      next_.breaks = std::max(next_.breaks, breaks);
      had_space_ = true;
    } else if (token.kind == Token::Kind::Comment || (text == ";" && !token.description.empty())) {
      // Without such a `;`, the `///` before it would describe the next declaration.
      next_.comments.push_back({text.substr(0, text.find_last_not_of(" \t") + 1), std::exchange(next_.breaks, 0)});
    } else if (text == ";") {
      next_.had_semicolon = true;
    } else {
      const bool is_sign = owner.is(Expression::Binary) && is_one_of(text, {"+", "-", "*", "/", "%", ".."});
      const bool is_name = std::holds_alternative<Declaration>(owner.kind) && token.span.begin == owner.word.begin;
      add_piece({text, &owner, is_sign && in_range, !is_name}, group);
    }
  }

  void add_piece(const Seen& token, const Syntax& group) {
    const Syntax& owner = *token.owner;
    const bool closes = is_one_of(token.text, {")", "]", "}"});
    if (closes) {
      layout_.brackets[open_.back()].close = layout_.pieces.size();
      open_.pop_back();
    }
    next_.text = token.text;
    next_.depth = static_cast<unsigned>(open_.size());
    next_.has_space = needs_space(token);
    next_.ends_label = owner.is(Statement::Label) && token.text == ":";
    const bool is_element =
        follows_opening() || (previous_.text == "," && next_.depth > 0) || owner.is(Expression::Comprehension);
    if (next_.begins == Begins::Nothing && is_element && !closes && !follows_comma_of_statement())
      next_.begins = Begins::Element;
    if (!closes && !next_.wrap_point && may_break_before(token)) next_.wrap_point = wrap_point_at(token);
    keep_allowed_breaks(token, closes);
    if (is_one_of(token.text, {"(", "[", "{"})) {
      open_.push_back(layout_.brackets.size());
      layout_.brackets.push_back({.open = layout_.pieces.size(),
                                  .group = has_body_braces(owner) ? &group : nullptr,
                                  .is_block = owner.is(Statement::Block)});
    }
    layout_.pieces.push_back(std::exchange(next_, {}));
    previous_ = token;
    had_space_ = false;
  }

  bool follows_opening() const { return is_one_of(previous_.text, {"(", "[", "{"}); }
  bool follows_comma_of_statement() const { return previous_.text == "," && previous_.owner->is(Statement::Assert); }

  bool needs_space(const Seen& token) const {
    if (previous_.owner == nullptr) return false;
    const Syntax& owner = *token.owner;
    if (token.is_tight || previous_.is_tight || is_one_of(token.text, {",", ":", ".", ")", "]"})) return false;
    if (is_one_of(previous_.text, {"(", "[", ".", "@"})) return false;
    if (previous_.text == "-" && previous_.owner->is(Expression::Unary)) return false;
    if (previous_.text == "{") return has_body_braces(*previous_.owner);
    if (token.text == "}") return has_body_braces(owner);
    if (token.text == "[") return owner.is(Expression::Brackets);
    if (token.text != "(" || owner.is(Expression::Parenthesised)) return true;
    // Only the second pass can tell `await (c)` from the call of a def.
    return had_space_ && (owner.is(Expression::Call, "await") || owner.is(Expression::Call, "assume"));
  }

  bool may_break_before(const Seen& token) const {
    if (next_.begins != Begins::Nothing) return true;
    const Syntax& owner = *token.owner;
    if (!next_.has_space || (token.text == "{" && has_body_braces(owner))) return false;
    if (owner.is(Statement::If) || owner.is(Statement::Either)) return false;
    if (token.text == "(" && !owner.is(Expression::Parenthesised)) return false;
    if (is_one_of(previous_.text, {",", ":", "=", "+=", "-=", "|=", "&=", "=>", "when", "with"})) return true;
    const auto continues = [](const Syntax& node) {
      return node.is(Expression::Binary) || node.is(Expression::Conditional) || node.is(Part::Pattern);
    };
    return continues(owner) || continues(*previous_.owner) || is_one_of(token.text, {"=", "->"}) ||
           (token.is_keyword && previous_.text != "urgent" && wrap_point_before(token.text, owner));
  }

  std::optional<WrapPoint> wrap_point_at(const Seen& token) const {
    if (previous_.owner == nullptr) return std::nullopt;
    if (previous_.text == ",") return WrapPoint::List;
    const Syntax& before = *previous_.owner;
    const bool follows_head =
        (previous_.text == ":" && (before.is(Declaration::Property) || before.is(Declaration::Assume))) ||
        (previous_.text == "=" && before.is(Declaration::Def));
    if (follows_head) return WrapPoint::Clause;
    return token.is_keyword && previous_.text != "urgent" ? wrap_point_before(token.text, *token.owner) : std::nullopt;
  }

  /// A break beside a comment always stays. An empty line stays only between two items.
  void keep_allowed_breaks(const Seen& token, bool closes) {
    if (next_.comments.empty() && (closes || !may_break_before(token))) next_.breaks = 0;
    unsigned& first = next_.comments.empty() ? next_.breaks : next_.comments[0].breaks;
    if (follows_opening() || (next_.begins == Begins::Nothing && !closes)) first = std::min(first, 1U);
    if (next_.begins == Begins::Nothing) next_.breaks = std::min(next_.breaks, 1U);
  }

  const SyntaxTree& tree_;
  Layout layout_;
  /// The piece that is being put together.
  Piece next_;
  Seen previous_;
  bool had_space_ = false;
  /// The brackets that are open, as indices of the layout's.
  std::vector<size_t> open_;
};

}  // namespace

bool Piece::starts_line() const { return breaks > 0 || std::ranges::any_of(comments, &Comment::breaks); }

Layout read_layout(const SyntaxTree& tree) { return LayoutReader(tree).read(); }

}  // namespace vervet::vet::formatting
