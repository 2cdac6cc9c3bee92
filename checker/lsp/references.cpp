// References and rename. A name may be used in any model that imports its file, so those are found and resolved too.
// A rename is tried out before it is offered: each of those models must still use the name in the same places.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <set>

#include "lsp/positions.hpp"
#include "lsp/queries.hpp"

namespace vervet::lsp {
namespace {

/// Names a token in every analysis, and before and after a rename: its file, and which token of the file it is.
using TokenId = std::pair<std::string, size_t>;

TokenId id_of(const Workspace& workspace, const Analysis& analysis, const Span& word) {
  const auto tree = std::ranges::find(analysis.resolution.trees, word.file,
                                      [](const vet::SyntaxTree& one) { return one.root.span.file; });
  return {workspace.identity(word.file->path()), tree->tokens_in({word.file, 0, word.begin}).size()};
}

/// What a model does with the words that are spelt like a declaration.
struct Mentions {
  bool reads_declaration = false;
  std::map<TokenId, Span> uses;
  /// Those of which it is not known what they stand for.
  std::vector<Span> unresolved;
};

Mentions find_mentions(const Workspace& workspace, const Analysis& analysis, std::string_view name,
                       const TokenId& declaration) {
  Mentions mentions;
  for (const vet::SyntaxTree& tree : analysis.resolution.trees) {
    mentions.reads_declaration |= workspace.identity(tree.root.span.file->path()) == declaration.first;
    for (const Token& token : tree.tokens) {
      if (token.kind != Token::Kind::Word || token.text() != name) continue;
      const vet::Symbol* symbol = analysis.symbol_at(token.span);
      if (symbol == nullptr) {
        mentions.unresolved.push_back(token.span);
      } else if (id_of(workspace, analysis, symbol->name()) == declaration) {
        mentions.uses.emplace(id_of(workspace, analysis, token.span), token.span);
      }
    }
  }
  return mentions;
}

bool may_use(const Workspace& workspace, const std::string& path, std::string_view name, std::string_view new_name) {
  std::string text;
  ErrorLog().attempt([&] { text = workspace.read(path, {}); });
  return text.find(name) != std::string::npos || (!new_name.empty() && text.find(new_name) != std::string::npos);
}

/// The uses of a symbol in all the models that can see it. Those that have `new_name` are kept too, as it may clash.
struct UseSearch {
  UseSearch(const Workspace& workspace, const Analysis& analysis, const vet::Symbol& symbol,
            std::string_view new_name = {})
      : declaration(id_of(workspace, analysis, symbol.name())) {
    const std::string_view name = symbol.name().text();
    const std::string& own = analysis.file().path();
    const bool is_local = symbol.declaration->is(vet::Statement::Let) || symbol.declaration->is(vet::Part::Clause);
    for (const std::string& path : is_local ? std::vector{own} : workspace.models_around(own)) {
      if (!may_use(workspace, path, name, new_name)) continue;
      if (!find_mentions(workspace, Analysis(workspace, path, Constants::Folded), name, declaration).reads_declaration)
        continue;
      const Analysis& model = models.emplace_back(workspace, path, Constants::Evaluated);
      const Mentions& found = mentions.emplace_back(find_mentions(workspace, model, name, declaration));
      uses.insert(found.uses.begin(), found.uses.end());
    }
  }

  TokenId declaration;
  std::deque<Analysis> models;
  /// Those of each model.
  std::vector<Mentions> mentions;
  std::map<TokenId, Span> uses;
};

[[noreturn]] void refuse_rename(const std::string& why) { throw RequestError(ErrorCode::RequestFailed, why); }

Workspace with_new_name(const Workspace& workspace, const UseSearch& search, const std::string& name) {
  std::map<std::string, std::pair<std::string, std::string>> uri_and_text;
  for (const auto& [id, word] : std::views::reverse(search.uses)) {
    const auto file = uri_and_text.try_emplace(id.first, workspace.uri_of(word.file->path()), word.file->text()).first;
    file->second.second.replace(word.begin, word.end - word.begin, name);
  }
  Workspace renamed = workspace;
  for (auto& [identity, file] : uri_and_text) renamed.set_text(file.first, std::move(file.second));
  return renamed;
}

void try_out(const Workspace& workspace, const UseSearch& search, const std::string& name) {
  const Workspace renamed = with_new_name(workspace, search, name);
  for (size_t index = 0; index < search.models.size(); ++index) {
    const Analysis& before = search.models[index];
    const Mentions& mentions = search.mentions[index];
    if (before.resolution.errors.failed() && !mentions.unresolved.empty()) {
      refuse_rename(fmt::format("an error in {} hides what the name at {} stands for; mend that first",
                                before.file().path(), to_string(mentions.unresolved[0].location())));
    }
    const Analysis after(renamed, before.file().path(), Constants::Evaluated);
    const std::vector<Diagnostic>& known = before.resolution.errors.diagnostics();
    for (const Diagnostic& error : after.resolution.errors.diagnostics()) {
      const auto is_same = [&](const Diagnostic& other) { return to_string(other.where) == to_string(error.where); };
      if (std::ranges::none_of(known, is_same))
        refuse_rename(fmt::format("that would be an error at {}: {}", to_string(error.where), error.message));
    }
    const Mentions now = find_mentions(renamed, after, name, search.declaration);
    if (!std::ranges::equal(std::views::keys(now.uses), std::views::keys(mentions.uses)))
      refuse_rename(fmt::format("'{}' has another meaning in {}", name, before.file().path()));
  }
}

}  // namespace

json::array references(const Workspace& workspace, const Analysis& analysis, uint32_t offset, bool with_declaration) {
  json::array locations;
  const vet::Symbol* symbol = analysis.symbol_at(analysis.word_at(offset));
  if (symbol == nullptr) return locations;
  const UseSearch search(workspace, analysis, *symbol);
  for (const auto& [id, word] : search.uses) {
    if (with_declaration || id != search.declaration) locations.push_back(workspace.location_of(word));
  }
  return locations;
}

json::value prepare_rename(const Analysis& analysis, uint32_t offset) {
  const Span word = analysis.word_at(offset);
  if (analysis.symbol_at(word) == nullptr || word.text() == "_") return nullptr;
  return range_of(word);
}

json::value rename(const Workspace& workspace, const Analysis& analysis, uint32_t offset, const std::string& name) {
  if (prepare_rename(analysis, offset).is_null()) refuse_rename("there is no name here that the model declares");
  if (!vet::is_name(name) || name == "_") refuse_rename(fmt::format("'{}' cannot be a name", name));
  const UseSearch search(workspace, analysis, *analysis.symbol_at(analysis.word_at(offset)), name);
  try_out(workspace, search, name);
  json::object changes;
  for (const auto& [id, word] : search.uses) {
    json::value& edits = changes[workspace.uri_of(word.file->path())];
    if (edits.is_null()) edits.emplace_array();
    edits.get_array().push_back(json::object{{"range", range_of(word)}, {"newText", name}});
  }
  return json::object{{"changes", std::move(changes)}};
}

}  // namespace vervet::lsp
