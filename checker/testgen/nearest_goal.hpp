// The way to the nearest open goal, by a breadth-first search that takes time only for what it visits.
#pragma once

#include <map>

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

/// A hub is a node with many edges. This caches what searches found there, so that each need not look at all edges.
struct Hub {
  /// No edge meets more open goals than this, and none before `next` as many.
  uint32_t most_met = 0;
  EdgeId next = 0;
  /// The first edge to each target.
  std::vector<EdgeId> exits;
};
using Hubs = std::map<Node, Hub>;

class NearestGoalSearch {
 public:
  explicit NearestGoalSearch(const CoverageGraph& graph) : graph_(graph), seen_(graph.nodes()), via_(graph.nodes()) {}

  struct Query {
    Node from = root;
    /// The most edges that the path may have.
    uint64_t longest = 0;
    /// It gives up after looking at about this many edges.
    uint64_t most_work = UINT64_MAX;
    /// Other values break ties in other ways.
    uint32_t tie_break = 0;
    /// If this numbers the nodes, the path keeps to those with the number of `from`.
    std::span<const uint32_t> within;
    /// Searches may share this cache if they have the same `within`, and no goal opens or edge is avoided between them.
    Hubs* hubs = nullptr;
  };

  /// Appends a shortest path whose last edge meets an open goal, as many as any such edge does. Returns whether there
  /// is one.
  bool append_path(const Query& query, const OpenGoals& open, Tour& tour);
  /// The same for a last edge that meets the same goals as `like`, and ends where that does.
  bool append_path_like(const Query& query, EdgeId like, Tour& tour);
  /// The cheapest edges to an open goal, for a run that has come to `from` in `length` steps. They begin with a start
  /// where a restart is cheaper, or the length limit needs one. The goals of `afresh` are open then.
  Tour route(Node from, uint64_t length, const OpenGoals& onward, const OpenGoals& afresh);
  void avoid(EdgeId edge);
  /// The edges looked at so far.
  uint64_t work() const { return work_; }

 private:
  /// `score` is 0 for an edge that ends no path, and at most `highest`.
  template <class Score>
  bool append_best_path(const Query& query, const Score& score, uint32_t highest, Tour& tour);
  bool allows(const Query& query, EdgeId edge) const;
  template <class Score>
  const Hub& update_hub(const Query& query, Node node, const Score& score, uint32_t highest) const;

  const CoverageGraph& graph_;
  std::vector<uint32_t> seen_;
  uint32_t stamp_ = 0;
  std::vector<EdgeId> via_;
  std::vector<Node> queue_;
  std::vector<bool> avoided_;
  uint64_t work_ = 0;
};

}  // namespace vervet::testgen
