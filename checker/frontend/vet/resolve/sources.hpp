// Where the text of a model comes from, and how its imports are put together.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>

#include "frontend/vet/resolve/namespaces.hpp"

namespace vervet::vet {

/// Reads from the disk. An editor overrides it to give the text that it has not saved.
class SourceProvider {
 public:
  virtual ~SourceProvider() = default;

  /// Two paths to one file have the same identity.
  virtual std::string identity(const std::string& path) const;
  /// Throws InputError, which blames `imported_at` where that names a place.
  virtual std::string read(const std::string& path, const Span& imported_at) const;
};

/// One `NAME = VALUE` after the `with` of an import.
struct Replacement {
  const Syntax* syntax = nullptr;
  /// Where the value is read.
  const Namespace* importer = nullptr;
  /// The positions of the declaration that it replaces, and of its import.
  size_t target = 0;
  size_t import = 0;
};

struct Declarations {
  /// Each file's declarations stand before its first plain import, and before each import that copies it.
  SyntaxList in_order;
  /// The namespace of each.
  std::vector<const Namespace*> namespace_at;
  /// The root comes first.
  std::deque<Namespace> namespaces{1};
  /// By their targets. Of several, the one in the outermost import counts.
  std::map<size_t, Replacement> replacements;
  /// Those that come too late, because an earlier import has read their targets.
  std::vector<Replacement> late_replacements;
  /// Whether there may be others, in a file that cannot be read, or hidden by a comment or string that never ends.
  bool may_lack_some = false;
};

/// Parses the files and what they import, and adds them to `sources` and `trees`.
Declarations read_declarations(std::span<const std::string> paths, const SourceProvider& provider,
                               std::deque<SourceFile>& sources, std::deque<SyntaxTree>& trees, ErrorLog& errors);

}  // namespace vervet::vet
