// The parts of variables that the rounds of a loop touch, and whether two rounds can touch the same.
#pragma once

#include <algorithm>

#include "reduction/symmetry/program.hpp"

namespace vervet::symmetry {

/// One step from a variable towards a part of it.
struct Key {
  enum class Kind : uint8_t {
    Number,  // a field, or a constant index
    Own,     // the loop's variable, which differs in each round
    Named,   // another variable, which is the same in all
    Unknown,
  };
  Kind kind = Kind::Unknown;
  int64_t number = 0;
  const Variable* name = nullptr;

  bool operator==(const Key&) const = default;
};

struct Place {
  /// Null for what lives within the round.
  const Variable* root = nullptr;
  std::vector<Key> path;

  bool holds(const Place& part) const {
    return root == part.root && std::ranges::mismatch(path, part.path).in1 == path.end();
  }
};

struct Access {
  enum class Mode : uint8_t {
    Read,
    Write,
    Reset,  // writes a value that is the same in every round
    Add,    // a number of either sign, to an `int`
    // Updates of one of these modes give the same result in any order.
    Increase,
    Decrease,
    Raise,
    Lower,
    Insert,
    Erase,
  };
  Place place;
  Mode mode = Mode::Read;
  const Node* node = nullptr;
  /// Whether it stands in the loop itself, and not in a function that the loop calls.
  bool is_direct = true;
  /// Variables that the loop's own is known to differ from there.
  std::vector<const Variable*> others;
  /// Of a read: the parts of the place that its own round has assigned before.
  std::vector<Place> renewed;

  bool adds() const { return mode >= Mode::Add && mode <= Mode::Decrease; }
  bool overwrites() const { return mode == Mode::Write || mode == Mode::Reset; }
};

/// Whether two places may share bits, going by their variables and fields.
bool may_overlap(const Program& program, const Place& a, const Place& b);
/// Whether two accesses, in different rounds, may touch the same bits.
bool may_meet(const Program& program, const Access& a, const Access& b);

}  // namespace vervet::symmetry
