#include "lsp/workspace.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>

#include "codegen/compiled_model.hpp"
#include "lsp/positions.hpp"
#include "support/file_guard.hpp"

namespace vervet::lsp {
namespace {

namespace fs = std::filesystem;

/// An editor may be started in the home folder, which must not make every search slow.
constexpr size_t most_folder_entries = 200'000;
constexpr double seconds_for_constants = 1;

void add_models(const std::string& folder, bool with_subfolders, std::vector<std::string>& paths) {
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (size_t seen = 0; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (++seen > most_folder_entries)
      throw RequestError(ErrorCode::RequestFailed, folder + " has too many files to search; open a smaller folder");
    const std::string name = entry->path().filename();
    if (!with_subfolders || name.starts_with('.') || name == "node_modules") entry.disable_recursion_pending();
    if (name.ends_with(".vet")) paths.push_back(entry->path());
  }
}

/// The checker knows a process's labels and variables by their positions, so it keeps no table of their uses.
class ProcessParts {
 public:
  explicit ProcessParts(Analysis& analysis) : analysis_(analysis) {}

  void add_uses() {
    for (const vet::SyntaxTree& tree : analysis_.resolution.trees) {
      for (const vet::Syntax& declaration : tree.root.children) {
        if (declaration.is(vet::Declaration::Process)) declare(declaration, declaration.body());
      }
    }
    for (const vet::SyntaxTree& tree : analysis_.resolution.trees) find_uses(tree.root, false);
  }

 private:
  void declare(const vet::Syntax& process, const vet::Syntax& node) {
    for (const vet::Syntax& child : node.children) {
      if (child.is(vet::Statement::Label))
        parts_[{&process, child.name(), true}] = &analysis_.resolution.symbols.add(vet::Symbol::Kind::Field, child, 0);
      if (child.is(vet::Statement::Var) && &node == &process.body())
        parts_.try_emplace({&process, child.name(), false}, analysis_.declared_by(child));
      declare(process, child);
    }
  }

  /// `worker.x` is a label where a step is expected, and a variable anywhere else.
  void find_uses(const vet::Syntax& node, bool is_step) {
    const bool has_dot = node.is(vet::Expression::Field) || node.is(vet::Expression::Method);
    if (const vet::Symbol* owner = has_dot ? analysis_.symbol_at(node.base().word) : nullptr) {
      auto part = parts_.find({owner->declaration, node.name(), is_step});
      if (part == parts_.end()) part = parts_.find({owner->declaration, node.name(), !is_step});
      if (part != parts_.end() && part->second != nullptr)
        analysis_.resolution.symbols.add_use(node.word, *part->second);
    }
    const bool holds_steps = node.is(vet::Part::Pattern) || node.is(vet::Statement::Call) ||
                             node.is(vet::Expression::Call, "at") || node.is(vet::Expression::Call, "taken") ||
                             node.is(vet::Expression::Call, "enabled") ||
                             (is_step && (node.is(vet::Expression::Binary) || node.is(vet::Expression::Unary)));
    for (const vet::Syntax& child : node.children) find_uses(child, holds_steps);
  }

  Analysis& analysis_;
  /// By the process, the name, and whether it is a label.
  std::map<std::tuple<const vet::Syntax*, std::string_view, bool>, const vet::Symbol*> parts_;
};

vet::Resolution resolve_file(const Workspace& workspace, const std::string& path, Constants constants) {
  if (constants == Constants::Folded) return vet::resolve({.paths = {path}}, workspace);
  try {
    const Limits limits{.timeout_seconds = seconds_for_constants, .timeout_start = std::chrono::steady_clock::now()};
    return vet::resolve({.paths = {path}, .evaluator = codegen::evaluator_within(limits)}, workspace);
  } catch (const Stopped&) {
    return resolve_file(workspace, path, Constants::Folded);
  }
}

}  // namespace

WatchedFiles::Stamp WatchedFiles::stamp_of(const std::string& path) {
  std::error_code missing;
  return {fs::last_write_time(path, missing), fs::file_size(path, missing)};
}

void WatchedFiles::add(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  stamps_.try_emplace(path, stamp_of(path));
}

void WatchedFiles::clear() {
  const std::scoped_lock lock(mutex_);
  stamps_.clear();
}

bool WatchedFiles::has_any_changed() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(stamps_, [](const auto& file) { return stamp_of(file.first) != file.second; });
}

std::string Workspace::identity(const std::string& path) const { return resolved_path(path); }

const Document* Workspace::find_open(const std::string& path) const {
  const std::string wanted = identity(path);
  const Document* found = nullptr;
  for (const auto& [uri, open] : documents_) {
    if (open->path == path) return open.get();
    if (open->identity == wanted) found = open.get();
  }
  return found;
}

std::string Workspace::read(const std::string& path, const Span& imported_at) const {
  if (const Document* open = find_open(path)) {
    // A source file drops a byte-order mark, but an editor that sends one counts it as a column.
    return open->text.starts_with("\xEF\xBB\xBF") ? " " + open->text.substr(3) : open->text;
  }
  // Reading a pipe or a device could wait for ever, or take the editor's messages.
  if (std::error_code unknown; fs::is_other(path, unknown))
    throw InputError(imported_at, "cannot read '" + path + "': it is not a regular file");
  watched_files_->add(path);
  return SourceProvider::read(path, imported_at);
}

void Workspace::set_text(const std::string& uri, std::string text, json::value version) {
  const std::string path = path_of_uri(uri);
  documents_[uri] =
      std::make_shared<Document>(Document{uri, path, identity(path), std::move(text), std::move(version)});
}

const Document& Workspace::document(const std::string& uri) const {
  const auto found = documents_.find(uri);
  if (found == documents_.end()) throw RequestError(ErrorCode::InvalidParams, uri + " is not open");
  return *found->second;
}

std::string Workspace::uri_of(const std::string& path) const {
  const Document* open = find_open(path);
  return open != nullptr ? open->uri : uri_of_path(path);
}

json::object Workspace::location_of(const Span& span) const {
  return {{"uri", uri_of(span.file->path())}, {"range", range_of(span)}};
}

std::vector<std::string> Workspace::models_around(const std::string& path) const {
  std::vector<std::string> paths{path};
  for (const auto& [uri, open] : documents_) paths.push_back(open->path);
  for (const std::string& folder : folders_) add_models(folder, true, paths);
  add_models(fs::path(path).parent_path(), false, paths);
  std::vector<std::string> distinct;
  std::set<std::string> seen;
  for (std::string& candidate : paths) {
    if (seen.insert(identity(candidate)).second) distinct.push_back(std::move(candidate));
  }
  return distinct;
}

Analysis::Analysis(const Workspace& workspace, const std::string& path, Constants constants)
    : resolution(resolve_file(workspace, path, constants)) {
  if (constants == Constants::Evaluated) ProcessParts(*this).add_uses();
}

const vet::Symbol* Analysis::symbol_at(const Span& word) const {
  if (word.begin == word.end) return nullptr;
  // In `client.connect`, one symbol covers both words, and only the last is its name.
  const vet::Symbol* symbol = resolution.symbols.at(word.file, word.end - 1);
  return symbol != nullptr && word.text().ends_with(symbol->name().text()) ? symbol : nullptr;
}

Span Analysis::word_at(uint32_t offset) const {
  const auto end_of = [](const Token& token) { return token.span.end; };
  const std::vector<Token>& tokens = tree().tokens;
  for (auto token = std::ranges::lower_bound(tokens, offset, {}, end_of);
       token != tokens.end() && token->span.begin <= offset; ++token) {
    if (token->kind == Token::Kind::Word) return token->span;
  }
  return {&file(), offset, offset};
}

const vet::Symbol* Analysis::declared_by(const vet::Syntax& node) const {
  const vet::Symbol* symbol = symbol_at(node.word);
  return symbol != nullptr && symbol->declaration == &node ? symbol : nullptr;
}

}  // namespace vervet::lsp
