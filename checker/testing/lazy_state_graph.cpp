#include "testing/lazy_state_graph.hpp"

#include <algorithm>

#include "support/hash.hpp"
#include "system/expansion.hpp"

namespace vervet::testing {
namespace {

constexpr size_t most_state_words = size_t{1} << 22;
constexpr size_t most_edges = size_t{1} << 22;
constexpr uint32_t steps_per_expansion = 64;
/// What it costs to store a state, against trying a step.
constexpr int64_t work_to_store = 4;

}  // namespace

StateNumbering::StateNumbering(const ModelSignature& signature, MemoryBudget& memory)
    : states_(signature.state_bits, memory),
      most_(static_cast<uint32_t>(most_state_words / std::max<size_t>(4, signature.words()))) {}

LazyStateGraph::LazyStateGraph(const TransitionSystem& system, MemoryBudget& memory, const std::atomic<bool>& stop)
    : system_(system),
      nodes_(system.signature(), memory),
      entries_(&memory),
      edges_(&memory),
      queue_(&memory),
      next_(system.signature(), steps_per_expansion),
      state_(system.signature().words()) {
  next_.stop = &stop;
}

bool LazyStateGraph::is_full() const { return nodes_.is_full() || edges_.size() >= most_edges; }

LazyStateGraph::Ending LazyStateGraph::search(NodeId from, int64_t& work,
                                              const std::function<bool(const Edge&)>& wanted, unsigned novel_bits) {
  entries_.resize(nodes_.size() + 1);
  origin_ = from;
  entries_[from].last_search = ++searches_;
  queue_.assign(1, from);
  for (size_t head = 0; head < queue_.size(); ++head) {
    if (!expand(queue_[head], work)) return Ending::OutOfWork;
    const Range edges = *entries_[queue_[head]].edges;
    for (uint32_t i = edges.begin; i < edges.end; ++i) {
      if (wanted(edges_[i])) return Ending::Found;
      Entry& target = entries_[edges_[i].target];
      if (std::exchange(target.last_search, searches_) == searches_) continue;
      if (novel_bits > 0 && !is_novel(edges_[i].target, novel_bits)) continue;
      target.reached_by = i;
      queue_.push_back(edges_[i].target);
    }
  }
  return Ending::Exhausted;
}

std::vector<LazyStateGraph::Edge> LazyStateGraph::route_through(const Edge& last) const {
  std::vector<Edge> route{last};
  while (route.back().source != origin_) route.push_back(edges_[entries_[route.back().source].reached_by]);
  std::ranges::reverse(route);
  return route;
}

Requests LazyStateGraph::shortest_run_to(NodeId goal, int64_t work) {
  Requests run;
  search(root_node, work, [&](const Edge& edge) {
    if (edge.target == goal) run = requests_along(route_through(edge));
    return !run.empty();
  });
  return run;
}

bool LazyStateGraph::is_novel(NodeId node, unsigned bits) {
  constexpr unsigned table_bits = 18;
  features_.resize(size_t{1} << table_bits);
  nodes_.load(node, state_.data());
  const uint64_t state_bits = system_.signature().state_bits;
  bool novel = false;
  for (uint64_t offset = 0; offset < state_bits; offset += bits / 2) {
    const Word feature =
        (offset << bits) | get_bits(state_.data(), offset, std::min<uint64_t>(bits, state_bits - offset));
    novel |= std::exchange(features_[fibonacci_hash(feature, table_bits)], searches_) != searches_;
  }
  return novel;
}

bool LazyStateGraph::expand(NodeId node, int64_t& work) {
  if (work <= 0) return false;
  if (const std::optional<Range> known = entries_[node].edges) {
    work -= known->size() + 1;
    return true;
  }
  if (is_full()) return false;
  const Range steps = node == root_node ? system_.signature().starts : system_.signature().steps;
  if (node == root_node) {
    std::ranges::fill(state_, 0);
  } else {
    nodes_.load(node, state_.data());
  }
  Range edges{static_cast<uint32_t>(edges_.size()), 0};
  expand_all(system_, {state_.data(), 1}, steps, next_, [&] {
    for (uint32_t i = 0; i < next_.count; ++i)
      edges_.push_back({node, next_.origins[i].step, nodes_.of(next_.state(i))});
    // One state with very many successors may overrun the limits, but not by much.
    return edges_.size() < 2 * most_edges && nodes_.size() * state_.size() < 2 * most_state_words;
  });
  edges.end = static_cast<uint32_t>(edges_.size());
  entries_.resize(nodes_.size() + 1);
  entries_[node].edges = edges;
  for (const ActionInfo& action : system_.signature().actions) {
    if (action.interned && node != root_node) work += action.steps.size() - action.known_steps().size();
  }
  work -= steps.size() + (edges.size() * (work_to_store + std::ssize(state_))) + 1;
  return true;
}

Request request_along(const LazyStateGraph::Edge& edge) {
  return {edge.source == root_node ? Request::Kind::Start : Request::Kind::Step, edge.step};
}

Requests requests_along(const std::vector<LazyStateGraph::Edge>& route) {
  Requests requests;
  std::ranges::transform(route, std::back_inserter(requests), request_along);
  return requests;
}

}  // namespace vervet::testing
