#include "temporal/product.hpp"

#include <algorithm>
#include <utility>

namespace vervet::temporal {

bool PathFinder::offer(const ProductEdge& edge, size_t parent, const EdgeTest& is_goal) {
  const bool ends = is_goal(edge);
  if (ends || !std::exchange(seen_[edge.target], true)) queue_.push_back({edge, parent});
  return ends;
}

std::vector<ProductEdge> PathFinder::search(bool found, const EdgeTest& allowed, const EdgeTest& is_goal) {
  for (size_t next = 0; !found && next < queue_.size(); ++next) {
    product_.kripke.budget.throw_if_stopped();
    Product::Cursor cursor;
    found = product_.find_edge(queue_[next].edge.target, cursor,
                               [&](const ProductEdge& edge) { return allowed(edge) && offer(edge, next, is_goal); });
  }
  std::vector<ProductEdge> path;
  for (size_t at = found ? queue_.size() - 1 : no_parent; at != no_parent; at = queue_[at].parent)
    path.push_back(queue_[at].edge);
  std::ranges::reverse(path);
  for (const Entry& entry : queue_) seen_[entry.edge.target] = false;
  queue_.clear();
  return path;
}

std::vector<ProductEdge> PathFinder::from_starts(const std::function<bool(ProductState)>& is_goal) {
  const EdgeTest reaches_goal = [&](const ProductEdge& edge) {
    return !seen_.get(edge.target) && is_goal(edge.target);
  };
  const bool found = std::ranges::any_of(product_.kripke.graph.starts, [&](Edge start) {
    return offer({{start.target, 0}, start.step}, no_parent, reaches_goal);
  });
  return search(found, [](const ProductEdge&) { return true; }, reaches_goal);
}

std::vector<ProductEdge> PathFinder::from(ProductState origin, const EdgeTest& allowed, const EdgeTest& is_goal) {
  Product::Cursor cursor;
  const bool found = product_.find_edge(
      origin, cursor, [&](const ProductEdge& edge) { return allowed(edge) && offer(edge, no_parent, is_goal); });
  return search(found, allowed, is_goal);
}

}  // namespace vervet::temporal
