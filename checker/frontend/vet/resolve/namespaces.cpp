#include "frontend/vet/resolve/namespaces.hpp"

#include <algorithm>

namespace vervet::vet {
namespace {

struct NameJoiner {
  const Namespace& space;
  size_t position;

  void join(Syntax& syntax, bool is_in_pattern) const {
    is_in_pattern |= syntax.is(Part::Pattern) || syntax.is(Declaration::Scenario) ||
                     syntax.is(Expression::Call, "taken") || syntax.is(Expression::Call, "enabled");
    for (Syntax& child : syntax.children) {
      // The left side of a setting is a name in the other file.
      if (!syntax.is(Part::Setting) || child.role != Syntax::Role::Base) join(child, is_in_pattern);
    }
    const bool is_field = syntax.is(Expression::Field);
    if ((!is_field && !syntax.is(Expression::Method)) || syntax.children.empty()) return;
    const Syntax& base = syntax.children.front();
    if (!base.is(Expression::Name)) return;
    const Namespace* copy = space.find_copy(plain_name(base.name()));
    // Only a pattern may name what is declared further down.
    if (copy == nullptr || (copy->position > position && !is_in_pattern)) return;
    syntax.kind = is_field ? Expression::Name : Expression::Call;
    syntax.word = base.word.through(syntax.word);
    syntax.children.erase(syntax.children.begin());
  }
};

}  // namespace

bool Namespace::sees(const Namespace& space, const SourceFile* file) const {
  return contains(space) || shared_files.contains(space.parent == nullptr ? file : space.origin);
}

const Namespace* Namespace::find_copy(std::string_view dotted_name) const {
  if (const auto own = copies.find(dotted_name); own != copies.end()) return own->second;
  const auto shared = root().copies.find(dotted_name);
  return shared != root().copies.end() && shared_files.contains(shared->second->origin) ? shared->second : nullptr;
}

std::string plain_name(std::string_view written) {
  const auto may_be_trivia = [](unsigned char c) { return c <= ' ' || c == '/'; };
  if (std::ranges::none_of(written, may_be_trivia)) return std::string(written);
  const SourceFile file("", written);
  std::string name = spelling_of({&file, 0, static_cast<uint32_t>(file.text().size())});
  std::erase(name, ' ');
  return name;
}

void join_dotted_names(Syntax& declaration, const Namespace& space, size_t position) {
  if (!space.root().copies.empty()) NameJoiner{space, position}.join(declaration, false);
}

}  // namespace vervet::vet
