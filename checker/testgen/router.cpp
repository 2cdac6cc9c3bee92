#include "testgen/router.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace vervet::testgen {

void Router::avoid(EdgeId edge) {
  avoided_.resize(course_.edges());
  avoided_[edge] = true;
}

bool Router::allows(const Search& search, EdgeId edge) const {
  if (!avoided_.empty() && avoided_[edge]) return false;
  return search.within.empty() || search.within[course_.target[edge]] == search.within[search.from];
}

template <class Worth>
const Hub& Router::update_hub(const Search& search, Node node, const Worth& worth, uint32_t highest) const {
  const Range edges = course_.edges_of(node);
  const auto [entry, is_new] = search.hubs->try_emplace(node, Hub{highest, edges.begin});
  Hub& hub = entry->second;
  std::unordered_set<Node> targets;
  for (EdgeId edge = edges.begin; is_new && edge < edges.end; ++edge) {
    if (targets.insert(course_.target[edge]).second) hub.exits.push_back(edge);
  }
  for (; hub.most_met > 0; --hub.most_met, hub.next = edges.begin) {
    for (; hub.next < edges.end; ++hub.next) {
      if (worth(hub.next) == hub.most_met && allows(search, hub.next)) return hub;
    }
  }
  return hub;
}

template <class Worth>
bool Router::append_best_path(const Search& search, const Worth& worth, uint32_t highest, Tour& tour) {
  if (++stamp_ == 0) std::ranges::fill(seen_, stamp_++);
  seen_[search.from] = stamp_;
  queue_.assign(1, search.from);
  const uint64_t work_before = work_;
  EdgeId best = none;
  uint32_t most_met = 0;
  const auto look_at = [&](EdgeId edge) {
    ++work_;
    if (!allows(search, edge)) return;
    if (const uint32_t met = worth(edge); met > most_met) {
      most_met = met;
      best = edge;
    }
    const Node next = course_.target[edge];
    if (std::exchange(seen_[next], stamp_) == stamp_) return;
    via_[next] = edge;
    queue_.push_back(next);
  };
  const auto has_time = [&] { return work_ - work_before <= search.most_work; };
  const auto look_around = [&](Node node) {
    constexpr uint32_t few = 256;
    const Range edges = course_.edges_of(node);
    if (edges.size() > few && search.hubs != nullptr) {
      const Hub& hub = update_hub(search, node, worth, highest);
      if (hub.most_met > 0) look_at(hub.next);
      for (size_t i = 0; i < hub.exits.size() && best == none && has_time(); ++i) look_at(hub.exits[i]);
      return;
    }
    const auto goes_on = [&] { return most_met < highest && (edges.size() <= few || has_time()); };
    const EdgeId first = edges.begin + (search.twist == 0 || edges.empty() ? 0 : search.twist % edges.size());
    for (EdgeId edge = first; edge < edges.end && goes_on(); ++edge) look_at(edge);
    for (EdgeId edge = edges.begin; edge < first && goes_on(); ++edge) look_at(edge);
  };
  size_t done = 0;
  for (uint64_t length = 0; length < search.longest && best == none && done < queue_.size(); ++length) {
    for (const size_t level_end = queue_.size(); done < level_end && has_time(); ++done) look_around(queue_[done]);
    if (!has_time()) break;
  }
  if (best == none) return false;
  const auto before = std::ssize(tour);
  tour.push_back(best);
  while (course_.source[tour.back()] != search.from) tour.push_back(via_[course_.source[tour.back()]]);
  std::reverse(tour.begin() + before, tour.end());
  return true;
}

bool Router::append_path(const Search& search, const OpenGoals& open, Tour& tour) {
  return append_best_path(
      search, [&](EdgeId edge) { return course_.count_open(edge, open); }, course_.widest_label, tour);
}

bool Router::append_path_like(const Search& search, EdgeId like, Tour& tour) {
  const auto is_alike = [&](EdgeId edge) {
    return course_.target[edge] == course_.target[like] && course_.label[edge] == course_.label[like] ? 1U : 0U;
  };
  return append_best_path(search, is_alike, 1, tour);
}

}  // namespace vervet::testgen
