// The files as the editor sees them, and what the checker's first two passes make of one.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "frontend/vet/resolve/resolve.hpp"
#include "lsp/connection.hpp"

namespace vervet::lsp {

struct Document {
  std::string uri;
  std::string path;
  std::string identity;
  std::string text;
  json::value version;
};

/// The files that were read from the disk, or looked for there. Not every editor says when one of them changes.
class WatchedFiles {
 public:
  void add(const std::string& path);
  void clear();
  bool has_any_changed() const;

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, uintmax_t>;
  static Stamp stamp_of(const std::string& path);

  mutable std::mutex mutex_;
  std::map<std::string, Stamp> stamps_;
};

/// The text of an open document takes the place of its file. A copy is cheap, and no later edit changes it.
class Workspace : public vet::SourceProvider {
 public:
  std::string identity(const std::string& path) const override;
  std::string read(const std::string& path, const Span& imported_at) const override;

  void set_text(const std::string& uri, std::string text, json::value version = {});
  void close(const std::string& uri) { documents_.erase(uri); }
  /// Throws RequestError unless it is open.
  const Document& document(const std::string& uri) const;
  const std::map<std::string, std::shared_ptr<const Document>>& documents() const { return documents_; }
  /// The editor's own spelling, if it has the file open.
  std::string uri_of(const std::string& path) const;
  json::object location_of(const Span& span) const;

  /// All copies share them.
  WatchedFiles& watched_files() const { return *watched_files_; }

  void add_folder(std::string folder) { folders_.push_back(std::move(folder)); }
  /// The open documents, and the .vet files in the editor's folders and beside `path`.
  std::vector<std::string> models_around(const std::string& path) const;

 private:
  const Document* find_open(const std::string& path) const;

  std::map<std::string, std::shared_ptr<const Document>> documents_;
  std::vector<std::string> folders_;
  std::shared_ptr<WatchedFiles> watched_files_ = std::make_shared<WatchedFiles>();
};

/// Constants that do not fold have to be compiled. That takes too long to do for each key that is pressed.
enum class Constants : uint8_t { Folded, Evaluated };

/// A file with its imports.
struct Analysis {
  Analysis(const Workspace& workspace, const std::string& path, Constants constants);

  /// These two are the file's own, and need it to be readable.
  bool is_readable() const { return !resolution.trees.empty(); }
  const SourceFile& file() const { return *tree().root.span.file; }
  const vet::SyntaxTree& tree() const { return resolution.trees.front(); }

  const vet::Symbol* symbol_at(const Span& word) const;
  /// The word that the cursor is in, or straight after. It is empty if there is none.
  Span word_at(uint32_t offset) const;
  /// The symbol, if this node declares one.
  const vet::Symbol* declared_by(const vet::Syntax& node) const;

  vet::Resolution resolution;
};

}  // namespace vervet::lsp
