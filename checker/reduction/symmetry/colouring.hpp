// Colour refinement. A point's colour is a hash of its own fields, and then of the colours of the points that it is
// linked with, until that splits no more classes. Colours never depend on the points' names, so points that differ in
// colour cannot be swapped for each other.
#pragma once

#include "reduction/symmetry/layout.hpp"

namespace vervet::symmetry {

/// A colour for each point, and a spare one for `Group::no_point`.
using Colours = std::vector<uint64_t>;

class Colouring {
 public:
  explicit Colouring(const Layout& layout);

  /// Colours the points of a state, until no class can be split. The state needs a spare word at its end.
  void start(const Word* state);
  /// Splits what classes it can, after `colours` has been changed.
  void refine();
  /// Finds a class of tied points whose order matters, if any. Every state of an orbit yields the same class.
  void find_target_cell(std::vector<uint32_t>& cell) const;
  /// The permutation that sorts the points of each type by colour. Tied points keep their order.
  const Permutation& sorting() const { return sorting_; }

  Colours colours;

 private:
  struct End {
    uint32_t point;
    uint64_t role;
  };
  /// A fact about several points. Its ends follow those of the link before it.
  struct Link {
    uint64_t hash;
    uint32_t last_end;
  };

  void colour_by_simple_segments(const Word* state);
  void gather_links(const Word* state);
  void gather_members(const Segment& segment, Word bits);
  uint64_t gather_slot(const Word* state, Range segments, uint32_t outer_terms);
  uint64_t add_ends(const Segment& segment, Word bits, uint32_t outer_terms);
  void add_ends(Range terms, uint64_t factor = 1);
  void close_link(uint64_t hash);
  void spread_colours();
  void spread_while_it_splits(uint32_t before);
  /// Returns the number of classes.
  uint32_t sort_points();
  uint32_t sort_large_type(Range points);

  const Layout& layout_;
  const uint32_t no_point_;
  Colours blank_;
  Colours spread_;
  Permutation sorting_;
  /// Whether another point has the same colour.
  std::vector<uint8_t> tied_;
  std::vector<uint32_t> order_;
  uint32_t classes_ = 0;
  std::vector<Link> links_;
  std::vector<End> ends_;
  uint32_t end_count_ = 0;
};

}  // namespace vervet::symmetry
