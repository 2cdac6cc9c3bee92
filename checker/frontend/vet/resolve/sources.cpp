#include "frontend/vet/resolve/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "frontend/vet/resolve/names.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

bool may_hide_declarations(const Token& token) { return token.malformed && token.kind != Token::Kind::Invalid; }

/// Where a part may end, and whether it gets stuck by itself, says nothing of the model that it is copied into.
bool is_about_whole_model(const Syntax& declaration) {
  return declaration.is(Declaration::ExpectViolated) ||
         (declaration.is(Declaration::Property) && declaration.keyword().name() == "final");
}

/// Copies within copies multiply.
constexpr size_t most_copies = 1000;

class ImportReader {
 public:
  ImportReader(const SourceProvider& provider, std::deque<SourceFile>& sources, std::deque<SyntaxTree>& trees,
               ErrorLog& errors)
      : provider_(provider), sources_(sources), trees_(trees), errors_(errors) {}

  Declarations read_all(std::span<const std::string> paths) && {
    Namespace& root = result_.namespaces.front();
    for (const std::string& path : paths) read_once(parse(path, {}, 0), root, 0);
    for (auto& [copy, file] : copied_) copy->shared_files = plain_imports_of(*file);
    for (size_t position = 0; position < read_.size(); ++position)
      join_dotted_names(*read_[position], *result_.namespace_at[position], position);
    return std::move(result_);
  }

 private:
  struct File {
    std::filesystem::path path;
    const SourceFile* source = nullptr;
    SyntaxTree* tree = nullptr;
    /// Whether it has been read into the root namespace, and how many copies of it are being read.
    bool is_shared = false;
    unsigned open_copies = 0;
    std::set<const File*> plain_imports;
    std::set<const File*> copied_imports;
  };

  File& parse(const std::filesystem::path& path, const Span& imported_at, unsigned depth) {
    const std::string identity = provider_.identity(path);
    if (depth > ir::limits::nesting)
      throw InputError(imported_at, fmt::format("imports are nested deeper than the limit of {}", ir::limits::nesting));
    if (const auto known = files_.find(identity); known != files_.end()) return known->second;
    // The tidy form of a path is the one to show, unless a link makes it lead elsewhere.
    const bool tidies = depth > 0 && provider_.identity(path.lexically_normal()) == identity;
    const SourceFile& source =
        sources_.emplace_back((tidies ? path.lexically_normal() : path).string(), provider_.read(path, imported_at));
    SyntaxTree& tree = trees_.emplace_back(parse_file(source, errors_));
    result_.may_lack_some |= std::ranges::any_of(tree.tokens, may_hide_declarations);
    return files_[identity] = {path, &source, &tree};
  }

  void read_once(File& file, Namespace& root, unsigned depth) {
    if (!std::exchange(file.is_shared, true)) read(file, root, depth);
  }

  void read(File& file, Namespace& space, unsigned depth) {
    for (Syntax& declaration : file.tree->root.children) {
      if (declaration.is(Declaration::Import) && declaration.value().present()) {
        result_.may_lack_some |= !errors_.attempt([&] { read_import(declaration, file, space, depth + 1); });
        result_.may_lack_some |= declaration.broken;
      } else if (space.parent != nullptr && is_about_whole_model(declaration)) {
        continue;
      } else if (declaration.broken) {
        // A broken declaration may be an import, or may have swallowed one.
        result_.may_lack_some |= std::ranges::any_of(file.tree->tokens_in(declaration.span), [](const Token& token) {
          return token.text() == "import" || token.text().ends_with(".vet\"");
        });
      }
      read_.push_back(&declaration);
      result_.in_order.emplace_back(declaration);
      result_.namespace_at.push_back(&space);
    }
  }

  void read_import(const Syntax& import, File& importer, Namespace& space, unsigned depth) {
    const Syntax& path = import.value();
    File& file = parse(importer.path.parent_path() / path.text, path.span, depth);
    const size_t first = read_.size();
    Namespace* home = &result_.namespaces.front();
    if (const Span name = import.alias().word; !import.alias().present()) {
      importer.plain_imports.insert(&file);
      read_once(file, *home, depth);
    } else {
      if (file.open_copies > 0) throw InputError(path.span, "this file would contain a copy of itself");
      importer.copied_imports.insert(&file);
      home = &add_copy(name, space);
      copied_.emplace_back(home, &file);
      ++file.open_copies;
      read(file, *home, depth);
      --file.open_copies;
    }
    std::set<std::string> given;
    for (const Syntax& item : import.broken ? SyntaxList() : import.items()) {
      errors_.attempt([&] {
        if (!given.insert(plain_name(item.name())).second)
          throw InputError(item.word, fmt::format("'{}' is given twice", item.name()));
        const Replacement replacement{&item, &space, find_target(item, file, *home), read_.size()};
        if (replacement.target < first) {
          result_.late_replacements.push_back(replacement);
        } else {
          result_.replacements[replacement.target] = replacement;
        }
      });
    }
  }

  Namespace& add_copy(const Span& name, Namespace& importer) {
    if (const auto other = importer.copies.find(name.text()); other != importer.copies.end())
      fail_redeclared(name, other->second->name);
    if (result_.namespaces.size() > most_copies)
      throw InputError(name, fmt::format("this makes more copies than the limit of {}", with_commas(most_copies)));
    const std::string full_name = importer.prefix + std::string(name.text());
    Namespace& copy = result_.namespaces.emplace_back(Namespace{
        &importer, name, full_name + ".", read_.size(), importer.parent != nullptr ? importer.origin : name.file});
    for (Namespace* outer = &importer; outer != nullptr; outer = outer->parent)
      outer->copies.emplace(full_name.substr(outer->prefix.size()), &copy);
    return copy;
  }

  /// The files that reading this one puts in the root namespace.
  static std::set<const SourceFile*> plain_imports_of(const File& start) {
    std::set<const SourceFile*> plain;
    std::set<const File*> seen;
    for (std::vector pending{&start}; !pending.empty();) {
      const File* file = pending.back();
      pending.pop_back();
      if (!seen.insert(file).second) continue;
      for (const File* imported : file->plain_imports) plain.insert(imported->source);
      for (const auto* imports : {&file->plain_imports, &file->copied_imports})
        pending.insert(pending.end(), imports->begin(), imports->end());
    }
    return plain;
  }

  /// The position of the constant or variable that an item of `with` names. `file` was read into `home`.
  size_t find_target(const Syntax& item, const File& file, const Namespace& home) const {
    const bool is_copy = home.parent != nullptr;
    std::set<const SourceFile*> shared = plain_imports_of(file);
    if (!is_copy) shared.insert(file.source);
    std::vector<std::string> known;
    const std::string wanted = plain_name(item.name());
    bool is_shared = false;
    for (size_t position = 0; position < read_.size(); ++position) {
      const Syntax& declaration = *read_[position];
      if (!declaration.is(Declaration::Const) && !declaration.is(Declaration::Var)) continue;
      const Namespace& space = *result_.namespace_at[position];
      const std::string name = space.prefix + std::string(declaration.name());
      const bool is_in_shared_file = shared.contains(space.parent != nullptr ? space.origin : declaration.span.file);
      is_shared |= is_in_shared_file && name == wanted;
      if (is_copy ? !home.contains(space) : !is_in_shared_file) continue;
      if (known.emplace_back(name.substr(home.prefix.size())) != wanted) continue;
      if (is_copy || declaration.is(Declaration::Const)) return position;
      throw InputError(item.word, fmt::format("'{}' is a variable, and only those of a copy can be replaced", name),
                       "make a copy: import \"…\" as NAME with …");
    }
    if (is_shared) {
      throw InputError(item.word, fmt::format("'{}' comes from a plain import, which all copies share", item.name()),
                       "import that file first, and put the 'with' there");
    }
    if (errors_.failed() && result_.may_lack_some) fail_quietly();
    throw InputError(
        item.word,
        fmt::format("{} has no constant {}'{}'", file.source->path(), is_copy ? "or variable " : "", item.name()),
        suggest(wanted, known));
  }

  const SourceProvider& provider_;
  std::deque<SourceFile>& sources_;
  std::deque<SyntaxTree>& trees_;
  ErrorLog& errors_;
  Declarations result_;
  /// By their identities.
  std::map<std::string, File> files_;
  /// The same as `result_.in_order`.
  std::vector<Syntax*> read_;
  std::vector<std::pair<Namespace*, const File*>> copied_;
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
  return ImportReader(provider, sources, trees, errors).read_all(paths);
}

}  // namespace vervet::vet
