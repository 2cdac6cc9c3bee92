#include "testgen/nearest_goal.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace vervet::testgen {

void NearestGoalSearch::avoid(EdgeId edge) {
  avoided_.resize(graph_.edges());
  avoided_[edge] = true;
}

bool NearestGoalSearch::allows(const Query& query, EdgeId edge) const {
  if (!avoided_.empty() && avoided_[edge]) return false;
  return query.within.empty() || query.within[graph_.target[edge]] == query.within[query.from];
}

template <class Score>
const Hub& NearestGoalSearch::update_hub(const Query& query, Node node, const Score& score, uint32_t highest) const {
  const Range edges = graph_.edges_of(node);
  const auto [entry, is_new] = query.hubs->try_emplace(node, Hub{highest, edges.begin});
  Hub& hub = entry->second;
  std::unordered_set<Node> targets;
  for (EdgeId edge = edges.begin; is_new && edge < edges.end; ++edge) {
    if (targets.insert(graph_.target[edge]).second) hub.exits.push_back(edge);
  }
  for (; hub.most_met > 0; --hub.most_met, hub.next = edges.begin) {
    for (; hub.next < edges.end; ++hub.next) {
      if (score(hub.next) == hub.most_met && allows(query, hub.next)) return hub;
    }
  }
  return hub;
}

template <class Score>
bool NearestGoalSearch::append_best_path(const Query& query, const Score& score, uint32_t highest, Tour& tour) {
  if (++stamp_ == 0) std::ranges::fill(seen_, stamp_++);
  seen_[query.from] = stamp_;
  queue_.assign(1, query.from);
  const uint64_t work_before = work_;
  EdgeId best = none;
  uint32_t most_met = 0;
  const auto scan_edge = [&](EdgeId edge) {
    ++work_;
    if (!allows(query, edge)) return;
    if (const uint32_t met = score(edge); met > most_met) {
      most_met = met;
      best = edge;
    }
    const Node next = graph_.target[edge];
    if (std::exchange(seen_[next], stamp_) == stamp_) return;
    via_[next] = edge;
    queue_.push_back(next);
  };
  const auto has_work_left = [&] { return work_ - work_before <= query.most_work; };
  const auto scan_node = [&](Node node) {
    constexpr uint32_t few = 256;
    const Range edges = graph_.edges_of(node);
    if (edges.size() > few && query.hubs != nullptr) {
      const Hub& hub = update_hub(query, node, score, highest);
      if (hub.most_met > 0) scan_edge(hub.next);
      for (size_t i = 0; i < hub.exits.size() && best == none && has_work_left(); ++i) scan_edge(hub.exits[i]);
      return;
    }
    const auto goes_on = [&] { return most_met < highest && (edges.size() <= few || has_work_left()); };
    const EdgeId first = edges.begin + (query.tie_break == 0 || edges.empty() ? 0 : query.tie_break % edges.size());
    for (EdgeId edge = first; edge < edges.end && goes_on(); ++edge) scan_edge(edge);
    for (EdgeId edge = edges.begin; edge < first && goes_on(); ++edge) scan_edge(edge);
  };
  size_t done = 0;
  for (uint64_t length = 0; length < query.longest && best == none && done < queue_.size(); ++length) {
    for (const size_t level_end = queue_.size(); done < level_end && has_work_left(); ++done) scan_node(queue_[done]);
    if (!has_work_left()) break;
  }
  if (best == none) return false;
  const auto before = std::ssize(tour);
  tour.push_back(best);
  while (graph_.source[tour.back()] != query.from) tour.push_back(via_[graph_.source[tour.back()]]);
  std::reverse(tour.begin() + before, tour.end());
  return true;
}

bool NearestGoalSearch::append_path(const Query& query, const OpenGoals& open, Tour& tour) {
  return append_best_path(
      query, [&](EdgeId edge) { return graph_.count_open(edge, open); }, graph_.most_goals_per_edge, tour);
}

Tour NearestGoalSearch::route(Node from, uint64_t length, const OpenGoals& onward, const OpenGoals& afresh) {
  const uint64_t limit = graph_.max_length;
  Tour going_on;
  Tour restarting;
  append_path({.from = from, .longest = from == root ? 0 : limit - std::min(limit, length)}, onward, going_on);
  // A start is an edge but no step, so a new walk with more edges than this saves nothing.
  const uint64_t worth =
      going_on.empty() ? limit + 1 : going_on.size() - std::min(going_on.size(), graph_.restart_cost);
  append_path({.longest = worth}, afresh, restarting);
  return restarting.empty() ? going_on : restarting;
}

bool NearestGoalSearch::append_path_like(const Query& query, EdgeId like, Tour& tour) {
  const auto is_alike = [&](EdgeId edge) {
    return graph_.target[edge] == graph_.target[like] && graph_.label[edge] == graph_.label[like] ? 1U : 0U;
  };
  return append_best_path(query, is_alike, 1, tour);
}

}  // namespace vervet::testgen
