// The parts of variables that some code may read and write, through all its calls and aliases. Footprints are made
// from these accesses, and so is the proof that the rounds of a loop do not depend on each other.
#pragma once

#include <optional>
#include <vector>

#include "ir/analysis/access_path.hpp"
#include "ir/analysis/bounds.hpp"

namespace vervet::ir {

struct Access {
  enum class Mode : uint8_t {
    Read,
    Write,
    Reset,  // writes a value that is the same in every round
    // The rest both read and write.
    Add,  // a number of either sign, to an `int`
    Increase,
    Decrease,
    Raise,  // to a maximum
    Lower,  // to a minimum
    Insert,
    Erase,
  };
  AccessPath path;
  Mode mode = Mode::Read;
  const Node* node = nullptr;
  /// Whether it stands in the code itself, and not in a function that the code calls.
  bool is_direct = true;
  /// The variables from which the loop's variable is known to differ here.
  std::vector<const Variable*> distinct_from;
  /// For a read, the parts of locals that its own round has assigned before it.
  std::vector<AccessPath> assigned_before;

  bool adds() const { return mode == Mode::Add || mode == Mode::Increase || mode == Mode::Decrease; }
  bool overwrites() const { return mode == Mode::Write || mode == Mode::Reset; }
  /// Whether several accesses of this mode give the same result in any order.
  bool is_commutative() const { return mode != Mode::Read && mode != Mode::Add && !overwrites(); }
};

// Both leave out the code's own locals, and return nothing for code that is too large or too deep to follow.

/// For code whose only free variables are the state and its parameters.
std::optional<std::vector<Access>> find_accesses(const Node& body, KnownBounds parameters);
/// For one round of a loop. `round` is the loop's body, or a part of it.
std::optional<std::vector<Access>> find_accesses(const ReachableCode& code, const Node& loop, const Node& round);

/// Whether two accesses of one loop may touch the same bits in different rounds.
bool may_conflict(const ReachableCode& code, const Access& a, const Access& b);

}  // namespace vervet::ir
