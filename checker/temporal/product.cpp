#include "temporal/product.hpp"

#include <algorithm>
#include <utility>

namespace vervet::temporal {

bool PathFinder::offer(const Move& move, size_t parent, const MoveTest& is_goal) {
  const bool ends = is_goal(move);
  if (ends || !std::exchange(seen_[move.target], true)) queue_.push_back({move, parent});
  return ends;
}

std::vector<Move> PathFinder::search(bool found, const MoveTest& allowed, const MoveTest& is_goal) {
  for (size_t next = 0; !found && next < queue_.size(); ++next) {
    product_.runs.budget.throw_if_stopped();
    Product::Cursor cursor;
    found = product_.find_move(queue_[next].move.target, cursor,
                               [&](const Move& move) { return allowed(move) && offer(move, next, is_goal); });
  }
  std::vector<Move> path;
  for (size_t at = found ? queue_.size() - 1 : no_parent; at != no_parent; at = queue_[at].parent)
    path.push_back(queue_[at].move);
  std::ranges::reverse(path);
  for (const Entry& entry : queue_) seen_[entry.move.target] = false;
  queue_.clear();
  return path;
}

std::vector<Move> PathFinder::from_starts(const std::function<bool(Node)>& is_goal) {
  const MoveTest reaches_goal = [&](const Move& move) { return !seen_.get(move.target) && is_goal(move.target); };
  const bool found = std::ranges::any_of(product_.runs.graph.starts, [&](Edge start) {
    return offer({{start.target, 0}, start.step}, no_parent, reaches_goal);
  });
  return search(found, [](const Move&) { return true; }, reaches_goal);
}

std::vector<Move> PathFinder::from(Node origin, const MoveTest& allowed, const MoveTest& is_goal) {
  Product::Cursor cursor;
  const bool found = product_.find_move(
      origin, cursor, [&](const Move& move) { return allowed(move) && offer(move, no_parent, is_goal); });
  return search(found, allowed, is_goal);
}

void append(Run& run, std::span<const Move> moves) {
  for (const Move& move : moves) run.edges.push_back({move.target.state, move.step});
}

}  // namespace vervet::temporal
