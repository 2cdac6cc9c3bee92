// Breadth-first passes over a product, on all threads. They work on batches, as the search does: the edges of many
// states are fetched together, and their targets are then filtered in one loop that need not branch.
#pragma once

#include <deque>

#include "temporal/product.hpp"

namespace vervet::temporal {

class ProductQueue {
 public:
  /// Moves the states that it keeps to the front, and returns how many they are. If `is_shared`, other threads are
  /// calling it too.
  using Filter = std::function<size_t(std::span<ProductState> nodes, bool is_shared)>;

  explicit ProductQueue(const Product& product);

  void push(ProductState node) { workers_[0].next.push_back(node); }

  /// Takes the states off the queue until it is empty. It follows the edges of those that `expand` keeps, and queues
  /// the targets that `arrive` keeps.
  void drain(const Filter& expand, const Filter& arrive);
  /// Does the same once for every product state that has one of these automaton states. It only adds to the queue.
  /// It reads the graph in order, which is several times as fast.
  void scan(std::span<const uint32_t> automaton_states, const Filter& expand, const Filter& arrive);

 private:
  struct Worker {
    BigVector<ProductState> next;
    std::vector<ProductState> targets;
  };

  void share(size_t count, const std::function<void(Worker&, size_t begin, size_t end, bool is_shared)>& work);
  void follow_edges(Worker& worker, std::span<const ProductState> nodes, const Filter& arrive, bool is_shared) const;

  const Product& product_;
  std::deque<Worker> workers_;
  BigVector<ProductState> current_;
};

/// A filter that has the effects of another, and keeps nothing.
inline ProductQueue::Filter keeping_none(const ProductQueue::Filter& filter) {
  return [filter](std::span<ProductState> nodes, bool is_shared) {
    filter(nodes, is_shared);
    return size_t{0};
  };
}

/// The body of a filter that calls `keep(node)` for each state, with the state's entry in `map` fetched ahead of time.
template <class T, class Keep>
size_t keep_if(std::span<ProductState> nodes, const ProductMap<T>& map, const Keep& keep) {
  constexpr size_t ahead = 24;
  size_t kept = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    map.prefetch(nodes[std::min(i + ahead, nodes.size() - 1)]);
    const ProductState node = nodes[i];
    nodes[kept] = node;
    kept += keep(node) ? 1U : 0U;
  }
  return kept;
}

}  // namespace vervet::temporal
