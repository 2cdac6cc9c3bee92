// A machine as a picture's nodes and arrows. Under a projection, the states with equal images are one node, and the
// transitions of one action between two nodes are one arrow.
#pragma once

#include <map>

#include "support/budget.hpp"
#include "system/projection.hpp"

namespace vervet {

struct Diagram {
  struct Node {
    /// A record of the variables, or of the view's expressions.
    Value shown;
    /// The first state that was found to belong to it.
    std::vector<Word> state;
    bool is_initial = false;
    /// This is set for a node that stands for an error, and for no state.
    std::optional<Fault> fault;
  };
  struct Arrow {
    uint32_t from = 0;
    uint32_t to = 0;
    /// The first of the steps that it stands for.
    StepId step{};
    std::string label;
  };

  /// These are in the order of a breadth-first search.
  std::vector<Node> nodes;
  /// These are sorted by source, and then by step.
  std::vector<Arrow> arrows;
  uint64_t states = 0;
  /// Whether there were more nodes or arrows than allowed.
  bool is_too_large = false;
  /// Why states are missing from it, if a limit or an interrupt came first.
  std::optional<std::string> cut_short;

  const Projection* projection = nullptr;
  size_t state_words = 0;
  /// Without a projection, a state's image is the state itself.
  std::map<std::vector<Word>, uint32_t> node_of_image;
  std::map<std::tuple<std::string, uint32_t, uint32_t>, uint32_t> node_of_fault;

  /// Gives nothing if the view is still being worked out when `stop` is set.
  std::optional<uint32_t> node_of(const Word* state, const std::atomic<bool>& stop) const;
  /// There is one node for each place in the source that can fail.
  std::optional<uint32_t> node_of(const Fault& fault) const;
};

struct DiagramSize {
  size_t nodes = 0;
  size_t arrows = 0;
};

/// The projection may be null. Throws InputError if it is an error in some state.
Diagram diagram_of(const System& system, const Projection* projection, DiagramSize largest, const Limits& limits);

}  // namespace vervet
