// Where the text of a model comes from, and how its imports are put together.
#pragma once

#include <deque>
#include <span>
#include <string>

#include "frontend/vet/syntax/tree.hpp"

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

struct Declarations {
  /// Each file's declarations stand in place of its first import.
  SyntaxList in_order;
  /// Whether there may be others, in a file that cannot be read, or hidden by a comment or string that never ends.
  bool may_lack_some = false;
};

/// Parses the files and what they import, and adds them to `sources` and `trees`.
Declarations read_declarations(std::span<const std::string> paths, const SourceProvider& provider,
                               std::deque<SourceFile>& sources, std::deque<SyntaxTree>& trees, ErrorLog& errors);

}  // namespace vervet::vet
