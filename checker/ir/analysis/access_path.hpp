// Access paths: a variable and the fields and indices that lead from it to one of its parts, as in `cache[p].state`.
#pragma once

#include <algorithm>
#include <vector>

#include "ir/analysis/reachable_code.hpp"

namespace vervet::ir {

/// One step of an access path.
struct Selector {
  enum class Kind : uint8_t {
    Header,        // a list's length, or whether an optional or a multiset's slot is in use
    Constant,      // a field, a constant index, or the value inside an optional or a slot
    LoopVariable,  // the variable of the loop that is analysed, which differs in each round
    Invariant,     // the variable `name`, which is the same in all rounds
    Unknown,
  };
  Kind kind = Kind::Unknown;
  /// Bounds on the field's number, the index, or the element of a set.
  Interval values;
  const Variable* name = nullptr;

  static Selector constant(int64_t number) { return {Kind::Constant, {number, number}}; }
  bool operator==(const Selector& other) const {
    return kind == other.kind && name == other.name && (kind != Kind::Constant || values == other.values);
  }
};

struct AccessPath {
  /// Null for a value that lives only within the code that is analysed.
  const Variable* root = nullptr;
  std::vector<Selector> selectors;

  bool contains(const AccessPath& part) const {
    return root == part.root && std::ranges::mismatch(selectors, part.selectors).in1 == selectors.end();
  }
  bool has(Selector::Kind kind) const { return std::ranges::count(selectors, kind, &Selector::kind) > 0; }
};

/// Whether two paths may lead to the same bits.
bool may_overlap(const ReachableCode& code, const AccessPath& a, const AccessPath& b);

}  // namespace vervet::ir
