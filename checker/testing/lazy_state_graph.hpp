// The part of a model that has been looked at. States are expanded only when a search reaches them, and each search
// has an allowance of work, so this helps on models far too large to explore.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "search/store/state_interner.hpp"
#include "support/budget.hpp"
#include "testing/system_under_test.hpp"

namespace vervet::testing {

/// A state's number, from 1.
using NodeId = uint32_t;
/// The node before any start.
inline constexpr NodeId root_node = 0;

inline uint64_t transition_key(NodeId source, StepId step) { return (uint64_t{source} << 32) | number_of(step); }
using TransitionSet = boost::unordered_flat_set<uint64_t, boost::hash<uint64_t>, std::equal_to<>,
                                                std::pmr::polymorphic_allocator<uint64_t>>;

/// Gives each state a node, in the order in which the states are first seen.
class StateNumbering {
 public:
  StateNumbering(const ModelSignature& signature, MemoryBudget& memory);

  NodeId of(const Word* state) { return number_of(states_.intern(state)) + 1; }
  void load(NodeId node, Word* state) const { states_.load(StateId{node - 1}, state); }
  uint32_t size() const { return states_.size(); }
  /// Whether the states take as much room as a test should spend on them.
  bool is_full() const { return size() >= most_; }

 private:
  StateInterner states_;
  uint32_t most_;
};

class LazyStateGraph {
 public:
  struct Edge {
    NodeId source;
    StepId step;
    NodeId target;
  };
  enum class Ending : uint8_t { Found, Exhausted, OutOfWork };
  /// The work of about half a second.
  static constexpr int64_t long_search = 20'000'000;

  LazyStateGraph(const TransitionSystem& system, MemoryBudget& memory, const std::atomic<bool>& stop);

  NodeId node_of(const Word* state) { return nodes_.of(state); }
  void load(NodeId node, Word* state) const { nodes_.load(node, state); }
  bool is_full() const;

  /// Offers transitions to `wanted`, the nearest first, until it takes one. Trying a step costs about 1 of `work`.
  /// With `novel_bits`, it goes on only from states in which some field of that width has a value that is new to this
  /// search (Lipovetzky and Geffner, 2012). That may miss a goal, but gets deep where many parts vary independently.
  Ending search(NodeId from, int64_t& work, const std::function<bool(const Edge&)>& wanted, unsigned novel_bits = 0);
  /// The shortest way to a transition of the last search, itself included.
  std::vector<Edge> route_through(const Edge& last) const;
  /// The shortest run from a start. It is empty unless a search with so much work finds it.
  Requests shortest_run_to(NodeId goal, int64_t work = long_search);

 private:
  struct Entry {
    std::optional<Range> edges;
    uint32_t last_search = 0;
    uint32_t reached_by = 0;
  };

  bool is_novel(NodeId node, unsigned bits);
  bool expand(NodeId node, int64_t& work);

  const TransitionSystem& system_;
  StateNumbering nodes_;
  BigVector<Entry> entries_;
  BigVector<Edge> edges_;
  BigVector<NodeId> queue_;
  /// For each field and value, by a hash, the last search that saw it.
  std::vector<uint32_t> features_;
  Successors next_;
  std::vector<Word> state_;
  NodeId origin_ = root_node;
  uint32_t searches_ = 0;
};

Request request_along(const LazyStateGraph::Edge& edge);
Requests requests_along(const std::vector<LazyStateGraph::Edge>& route);

}  // namespace vervet::testing
