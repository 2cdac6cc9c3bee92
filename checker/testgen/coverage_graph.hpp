// Every cover in one form: a graph, and the goals that each of its edges meets. Node 0 is the root, where no run has
// begun, and its edges are the starts. Any other node is a state; for `pairs`, a state with the transition before it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/digraph.hpp"
#include "support/budget.hpp"
#include "system/signature.hpp"

namespace vervet::testgen {

using Node = Digraph::Node;
using EdgeId = Digraph::EdgeId;
using GoalId = uint32_t;

inline constexpr Node root = 0;
inline constexpr uint32_t none = Digraph::none;

/// Edges in the order taken. Each start among them begins a new walk.
using Tour = std::vector<EdgeId>;

/// For each goal, whether it is still to be met.
using OpenGoals = std::vector<bool>;

/// Holds some memory of a budget for as long as it lives. Throws std::bad_alloc past the limit.
class MemoryReservation {
 public:
  MemoryReservation(Budget& budget, size_t bytes) : memory_(budget.memory()), bytes_(bytes) { memory_.claim(bytes); }
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;
  ~MemoryReservation() { memory_.release(bytes_); }

 private:
  MemoryBudget& memory_;
  size_t bytes_;
};

struct CoverageGraph : Digraph {
  /// The step of each edge. The edges of a node are in the order of their steps.
  std::vector<StepId> step;

  /// Edges with one label meet the same goals: those from `first_goal[label]` up to the next label's. Where
  /// `first_goal` is empty, a label is the number of its one goal.
  std::vector<uint32_t> label;
  std::vector<uint32_t> first_goal{0};
  std::vector<GoalId> label_goals;
  uint32_t goals = 0;
  /// The most goals that one edge meets.
  uint32_t most_goals_per_edge = 1;

  /// For each node, the fewest edges from the root (so 1 for an initial state), or `none`; and the last of those.
  std::vector<uint32_t> depth;
  std::vector<EdgeId> parent;
  uint64_t restart_cost = 0;
  uint32_t max_length = none;

  size_t labels() const { return first_goal.empty() ? goals : first_goal.size() - 1; }
  bool is_start(EdgeId edge) const { return edge < first_edge[1]; }
  /// The steps of the shortest walk that ends with the edge.
  uint32_t reach(EdgeId edge) const { return depth[source[edge]]; }
  /// Whether a walk within the length limit can take the edge.
  bool is_usable(EdgeId edge) const { return reach(edge) != none && reach(edge) <= max_length; }
  std::span<const GoalId> goals_of(EdgeId edge) const {
    if (label[edge] == none) return {};
    if (first_goal.empty()) return {&label[edge], 1};
    return {label_goals.data() + first_goal[label[edge]], label_goals.data() + first_goal[label[edge] + 1]};
  }
  uint32_t count_open(EdgeId edge, const OpenGoals& open) const {
    uint32_t count = 0;
    for (const GoalId goal : goals_of(edge)) count += open[goal] ? 1U : 0U;
    return count;
  }
  /// Marks the edge's goals as met, and returns whether any was open.
  bool meet(EdgeId edge, OpenGoals& open) const {
    const bool was_open = count_open(edge, open) > 0;
    for (const GoalId goal : goals_of(edge)) open[goal] = false;
    return was_open;
  }

  void add_edge(Node to, StepId by);
  /// Makes each label the one goal of the same number.
  void use_labels_as_goals(uint32_t count);
  /// Ends a label, whose goals have been added to `label_goals`.
  void close_label();
  void measure_depths(const Budget& budget);

  /// The edge that takes the step from the node, or `none`.
  EdgeId find(Node node, StepId by) const;
  /// Appends the shortest walk that ends with the edge.
  void append_walk_to(EdgeId edge, Tour& tour) const;
  /// Counts each step as 1, and each start but the first as a restart.
  uint64_t cost(const Tour& tour) const;
  /// The graph with a node for each class of nodes, of which the root's is 0, and the usable edges between classes.
  /// `originals` gets the edge of this graph that each of those is.
  CoverageGraph contracted(const std::vector<Node>& class_of, std::vector<EdgeId>& originals) const;
  /// For each goal, the first edge of least reach that meets it, or `none`.
  std::vector<EdgeId> nearest_edges() const;
};

}  // namespace vervet::testgen
