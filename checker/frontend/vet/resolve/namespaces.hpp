// `import … as` reads a file's declarations once more, into a namespace of their own. What any file imports plainly
// is in the root namespace, and a copy sees only as much of that as it imports.
#pragma once

#include <map>
#include <set>
#include <string>

#include "frontend/vet/syntax/tree.hpp"

namespace vervet::vet {

struct Namespace {
  /// The importer's namespace. The root has none, and needs only `copies`.
  Namespace* parent = nullptr;
  /// The name after `as`.
  Span name;
  /// What reports put before the names that it declares, such as "pair.client.".
  std::string prefix;
  /// How many of the model's declarations come before its first.
  size_t position = 0;
  /// The file of the root namespace whose import leads to this copy.
  const SourceFile* origin = nullptr;
  /// The files of the root namespace that it imports, directly or not.
  std::set<const SourceFile*> shared_files;
  /// The copies in it, at any depth, by the names that it has for them.
  std::map<std::string, const Namespace*, std::less<>> copies;

  const Namespace& root() const { return parent != nullptr ? parent->root() : *this; }
  bool contains(const Namespace& other) const {
    return this == &other || (other.parent != nullptr && contains(*other.parent));
  }
  /// Whether a declaration of `file`, which was read into `space`, has a name here.
  bool sees(const Namespace& space, const SourceFile* file) const;
  /// The copy that has this name here, if there is one.
  const Namespace* find_copy(std::string_view dotted_name) const;
};

/// A dotted name without the spaces and comments that may stand around its dots.
std::string plain_name(std::string_view written);

/// Turns each `client.state` and `client.connect(…)` in a declaration into one Name or Call, whose word is the whole
/// dotted name. Nothing else then needs to know of copies.
void join_dotted_names(Syntax& declaration, const Namespace& space, size_t position);

}  // namespace vervet::vet
