// The symmetry group of a model. Each value of each reduced type is a *point*, and a permutation moves the points of
// each type among themselves.
#pragma once

#include <set>
#include <vector>

#include "ir/model.hpp"
#include "system/signature.hpp"

namespace vervet::symmetry {

using ir::Node;
using ir::Op;
using ir::Type;
using ir::Variable;

/// For each point, its new index minus its old one. A last entry of 0 serves `Group::no_point`.
using Permutation = std::vector<int64_t>;

/// Adds the symmetric types, of two values or more, that `type` mentions or is indexed by, each once.
void find_symmetric_types(const Type& type, std::vector<const Type*>& found);
std::vector<const Type*> symmetric_types_in(const Type& type);

/// A field, an element or the inside of an optional, in a value that is given by its rank.
struct Digit {
  const Type* type = nullptr;
  uint64_t rank = 0;
  uint64_t weight = 1;
};
std::vector<Digit> digits_of(const Type& type, uint64_t rank);

class Group {
 public:
  explicit Group(std::vector<const Type*> types);

  /// The points of each type.
  const std::vector<Range>& point_ranges() const { return point_ranges_; }
  /// The index that stands for no point, which is also the number of points.
  uint32_t no_point() const { return point_ranges_.empty() ? 0 : point_ranges_.back().end; }

  /// Whether a permutation can change a value of this type.
  bool moves(const Type& type) const;
  /// The point that a value of a scalar type, or of an optional one, stands for.
  uint32_t point_at(const Type& type, uint64_t rank) const;
  uint64_t permute(const Type& type, uint64_t rank, const Permutation& permutation) const;
  /// A few permutations from which all others can be composed.
  std::vector<Permutation> generators() const;

 private:
  std::vector<const Type*> types_;
  std::vector<Range> point_ranges_;
};

}  // namespace vervet::symmetry
