#include "frontend/vet/resolve/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "ir/limits.hpp"

namespace vervet::vet {
namespace {

bool may_hide_declarations(const Token& token) { return token.malformed && token.kind != Token::Kind::Invalid; }

struct ImportReader {
  const SourceProvider& provider;
  std::deque<SourceFile>& sources;
  std::deque<SyntaxTree>& trees;
  ErrorLog& errors;
  Declarations declarations;
  std::set<std::string> identities;

  void read(const std::filesystem::path& path, const Span& imported_at, unsigned depth) {
    const std::string identity = provider.identity(path);
    if (identities.contains(identity)) return;
    if (depth > ir::limits::nesting)
      throw InputError(imported_at, fmt::format("imports are nested deeper than the limit of {}", ir::limits::nesting));
    // The tidy form of a path is the one to show, unless a link makes it lead elsewhere.
    const bool tidies = depth > 0 && provider.identity(path.lexically_normal()) == identity;
    const SourceFile& file =
        sources.emplace_back((tidies ? path.lexically_normal() : path).string(), provider.read(path, imported_at));
    identities.insert(identity);
    const SyntaxTree& tree = trees.emplace_back(parse_file(file, errors));
    declarations.may_lack_some |= std::ranges::any_of(tree.tokens, may_hide_declarations);
    for (const Syntax& declaration : tree.root.children) {
      const Syntax& imported = declaration.value();
      if (declaration.is(Declaration::Import) && imported.present()) {
        const auto read_import = [&] { read(path.parent_path() / imported.text, imported.span, depth + 1); };
        declarations.may_lack_some |= !errors.attempt(read_import);
        continue;
      }
      declarations.in_order.emplace_back(declaration);
      // A broken declaration may be an import, or may have swallowed one.
      declarations.may_lack_some |=
          declaration.broken && std::ranges::any_of(tree.tokens_in(declaration.span), [](const Token& token) {
            return token.text() == "import" || token.text().ends_with(".vet\"");
          });
    }
  }
};

}  // namespace

std::string SourceProvider::identity(const std::string& path) const {
  std::error_code unreadable;
  const std::filesystem::path canonical = std::filesystem::canonical(path, unreadable);
  return unreadable ? path : canonical.string();
}

std::string SourceProvider::read(const std::string& path, const Span& imported_at) const {
  return read_file(path, imported_at);
}

Declarations read_declarations(std::span<const std::string> paths, const SourceProvider& provider,
                               std::deque<SourceFile>& sources, std::deque<SyntaxTree>& trees, ErrorLog& errors) {
  ImportReader reader{provider, sources, trees, errors};
  for (const std::string& path : paths) reader.read(path, {}, 0);
  return std::move(reader.declarations);
}

}  // namespace vervet::vet
