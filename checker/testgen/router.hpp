// The way to the nearest open goal, by a breadth-first search that takes time only for what it visits.
#pragma once

#include <map>

#include "testgen/course.hpp"

namespace vervet::testgen {

/// What searches have learnt of a node with many edges, so that each need not look at them all.
struct Hub {
  /// No edge meets more open goals than this, and none before `next` as many.
  uint32_t most_met = 0;
  EdgeId next = 0;
  /// The first edge to each target.
  std::vector<EdgeId> exits;
};
using Hubs = std::map<Node, Hub>;

class Router {
 public:
  explicit Router(const Course& course) : course_(course), seen_(course.nodes()), via_(course.nodes()) {}

  struct Search {
    Node from = root;
    /// In edges.
    uint64_t longest = 0;
    /// It gives up after looking at about this many edges.
    uint64_t most_work = UINT64_MAX;
    /// Other values break ties in other ways.
    uint32_t twist = 0;
    /// If this numbers the nodes, the path keeps to those with the number of `from`.
    std::span<const uint32_t> within;
    /// For a series of searches that have one `within`, and between which no goal opens and no edge is avoided.
    Hubs* hubs = nullptr;
  };

  /// Appends a shortest path whose last edge meets an open goal, as many as any such edge does. Returns whether there
  /// is one.
  bool append_path(const Search& search, const OpenGoals& open, Tour& tour);
  /// The same for a last edge that meets the same goals as `like`, and ends where that does.
  bool append_path_like(const Search& search, EdgeId like, Tour& tour);
  void avoid(EdgeId edge);
  /// The edges looked at so far.
  uint64_t work() const { return work_; }

 private:
  /// `worth` is 0 for an edge that ends no path, and at most `highest`.
  template <class Worth>
  bool append_best_path(const Search& search, const Worth& worth, uint32_t highest, Tour& tour);
  bool allows(const Search& search, EdgeId edge) const;
  template <class Worth>
  const Hub& update_hub(const Search& search, Node node, const Worth& worth, uint32_t highest) const;

  const Course& course_;
  std::vector<uint32_t> seen_;
  uint32_t stamp_ = 0;
  std::vector<EdgeId> via_;
  std::vector<Node> queue_;
  std::vector<bool> avoided_;
  uint64_t work_ = 0;
};

}  // namespace vervet::testgen
