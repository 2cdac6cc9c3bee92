#include "frontend/vet/syntax/tree.hpp"

#include <algorithm>

namespace vervet::vet {

namespace {

const Syntax& absent_node() {
  static const Syntax absent;
  return absent;
}

}  // namespace

const Syntax& Syntax::child(Role wanted) const {
  const auto found = std::ranges::find(children, wanted, &Syntax::role);
  return found != children.end() ? found->without_parentheses() : absent_node();
}

const Syntax& Syntax::modifier(std::string_view spelling) const {
  for (const Syntax& part : children) {
    if (part.role == Role::Modifier && part.name() == spelling) return part;
  }
  return absent_node();
}

SyntaxList Syntax::children_in(Role wanted) const {
  SyntaxList all;
  for (const Syntax& part : children) {
    if (part.role == wanted) all.emplace_back(part.without_parentheses());
  }
  return all;
}

const Syntax* Syntax::comprehension() const {
  return children.size() == 1 && children[0].is(Expression::Comprehension) ? children.data() : nullptr;
}

std::span<const Token> SyntaxTree::tokens_in(const Span& span) const {
  const auto begin_of = [](const Token& token) { return token.span.begin; };
  return {std::ranges::lower_bound(tokens, span.begin, {}, begin_of),
          std::ranges::lower_bound(tokens, span.end, {}, begin_of)};
}

void SyntaxTree::for_each_token(const Syntax& node,
                                const std::function<void(const Token&, const Syntax&)>& visit) const {
  uint32_t position = node.span.begin;
  const auto visit_up_to = [&](uint32_t end) {
    for (const Token& token : tokens_in({node.span.file, position, end})) visit(token, node);
  };
  for (const Syntax& child : node.children) {
    visit_up_to(child.span.begin);
    for_each_token(child, visit);
    position = child.span.end;
  }
  visit_up_to(node.span.end);
}

}  // namespace vervet::vet
