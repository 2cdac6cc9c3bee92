// The first way by which a breadth-first search came to each state. A node is a state's id plus one.
#pragma once

#include <algorithm>
#include <utility>

#include "search/search.hpp"
#include "testgen/cover.hpp"
#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

class ShortestWays {
 public:
  explicit ShortestWays(MemoryBudget& memory) : arrivals_(&memory) {}

  static Node source_of(const Transitions& found, uint32_t index) {
    return found.first_source ? number_of(*found.first_source) + found.successors.origins[index].source + 1 : root;
  }
  static Node target_of(const Transitions& found, uint32_t index) { return number_of(found.targets[index]) + 1; }

  /// Returns whether the transition is the first to come to its target.
  bool record(const Transitions& found, uint32_t index) {
    const Node target = target_of(found, index);
    if (target >= arrivals_.size()) arrivals_.resize(size_t{target} + 1);
    if (arrivals_[target].step != no_step) return false;
    arrivals_[target] = {source_of(found, index), found.successors.origins[index].step};
    return true;
  }

  Walk walk_to(Node node) const {
    Walk walk;
    for (; node != root; node = arrivals_[node].source) walk.push_back(arrivals_[node].step);
    std::ranges::reverse(walk);
    return walk;
  }

  /// Appends the steps on the way to the node, except for the part that earlier calls have taken.
  void take_way_to(Node node, std::vector<Range>& steps) {
    while (node != root) {
      const Arrival arrival = std::exchange(arrivals_[node], {});
      if (arrival.step != no_step) steps.push_back(range_of_one(arrival.step));
      node = arrival.source;
    }
  }

 private:
  struct Arrival {
    Node source = root;
    StepId step = no_step;
  };

  BigVector<Arrival> arrivals_;
};

}  // namespace vervet::testgen
