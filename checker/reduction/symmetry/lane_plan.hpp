// A layout, prepared for work on many states at once. Their bits lie in 16-bit columns, with a lane for each state.
#pragma once

#include <optional>

#include "reduction/symmetry/layout.hpp"

namespace vervet::symmetry {

struct LanePlan {
  static constexpr uint32_t column_bits = 16;

  /// Some bits among 16 neighbouring ones.
  struct Piece {
    uint32_t offset = 0;
    uint16_t mask = 0;
    uint16_t salt = 0;
  };
  struct Target {
    uint16_t code = 0;
    uint16_t point = 0;
  };
  struct Pointer {
    Piece piece;
    /// The codes that stand for points, in rising order. There is at least one.
    std::vector<Target> targets;
  };
  struct Tag {
    Piece piece;
    uint16_t member = 0;
  };
  /// The fields that lie at the same indices, and behind the same gate.
  struct Fact {
    std::vector<uint32_t> owners;
    /// The fact is in use where this field is at least `least`.
    Piece gate;
    uint16_t least = 0;
    /// It is in use only where each enum around it also is this member.
    std::vector<Tag> tags;
    std::vector<Piece> plains;
    std::vector<Pointer> pointers;
  };
  /// The bits of `mask` in column `low` change places with those that lie `shift` higher in column `high`.
  struct Exchange {
    uint32_t low = 0;
    uint32_t high = 0;
    uint16_t shift = 0;
    uint16_t mask = 0;
  };
  /// Moves what lies at each of two points to the other. It does not change pointers.
  struct Swap {
    uint32_t first = 0;
    uint32_t second = 0;
    std::vector<Exchange> exchanges;
  };

  std::vector<Fact> facts;
  /// A sorting network for the points of each type.
  std::vector<Swap> network;
  /// The swap of each point with the next one of its type.
  std::vector<Swap> neighbours;
  /// Whether some fact is about several points.
  bool has_links = false;
};

/// Returns nothing for a layout that is too large or too deeply nested to gain by it.
std::optional<LanePlan> plan_lanes(const Layout& layout);

}  // namespace vervet::symmetry
