#include "temporal/product_queue.hpp"

#include <algorithm>
#include <array>

namespace vervet::temporal {
namespace {

constexpr size_t nodes_in_batch = 1024;
/// The targets of a batch are filtered whenever there are this many.
constexpr size_t most_targets = 2048;

}  // namespace

ProductQueue::ProductQueue(const Product& product) : product_(product), current_(&product.kripke.budget.memory()) {
  while (workers_.size() < product.kripke.pool.size())
    workers_.push_back({BigVector<ProductState>(current_.get_allocator()), {}});
}

void ProductQueue::drain(const Filter& expand, const Filter& arrive) {
  const std::function visit = [&](Worker& worker, size_t begin, size_t end, bool is_shared) {
    const std::span nodes = std::span(current_).subspan(begin, end - begin);
    follow_edges(worker, nodes.first(expand(nodes, is_shared)), arrive, is_shared);
  };
  while (true) {
    current_.clear();
    current_.swap(workers_[0].next);
    for (Worker& worker : workers_) {
      current_.insert(current_.end(), worker.next.begin(), worker.next.end());
      worker.next.clear();
    }
    if (current_.empty()) return;
    share(current_.size(), visit);
  }
}

void ProductQueue::scan(std::span<const uint32_t> automaton_states, const Filter& expand, const Filter& arrive) {
  for (const uint32_t automaton_state : automaton_states) {
    share(product_.kripke.size, [&](Worker& worker, size_t begin, size_t end, bool is_shared) {
      std::array<ProductState, nodes_in_batch> batch;
      for (size_t id = begin; id < end; ++id) batch[id - begin] = {static_cast<StateId>(id), automaton_state};
      const std::span nodes = std::span(batch).first(end - begin);
      follow_edges(worker, nodes.first(expand(nodes, is_shared)), arrive, is_shared);
    });
  }
}

/// Neighbouring states have targets in common, so each thread takes a long piece of 0..count at a time.
void ProductQueue::share(size_t count, const std::function<void(Worker&, size_t, size_t, bool)>& work) {
  constexpr size_t pieces_a_thread = 4;
  const bool is_shared = workers_.size() > 1 && count >= 2 * nodes_in_batch;
  const auto do_piece = [&](unsigned thread, size_t begin, size_t end) {
    for (; begin < end; begin += nodes_in_batch) {
      product_.kripke.budget.throw_if_stopped();
      work(workers_[thread], begin, std::min(end, begin + nodes_in_batch), is_shared);
    }
  };
  if (!is_shared) return do_piece(0, 0, count);
  const size_t piece = 1 + (count / (pieces_a_thread * workers_.size()));
  std::atomic<size_t> next = 0;
  product_.kripke.pool.run([&](unsigned thread) {
    for (size_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece))
      do_piece(thread, begin, std::min(count, begin + piece));
  });
}

void ProductQueue::follow_edges(Worker& worker, std::span<const ProductState> nodes, const Filter& arrive,
                                bool is_shared) const {
  if (nodes.empty()) return;
  worker.targets.resize(most_targets);
  ProductState* const targets = worker.targets.data();
  size_t count = 0;
  const auto filter = [&](size_t found) {
    worker.next.insert(worker.next.end(), targets, targets + arrive({targets, found}, is_shared));
  };
  for (; !nodes.empty(); nodes = nodes.subspan(1)) {
    product_.prefetch_ahead(nodes);
    product_.for_each_edge(nodes.front(), [&](const ProductEdge& edge) {
      targets[count++] = edge.target;
      if (count == most_targets) [[unlikely]]
        filter(std::exchange(count, 0));
    });
  }
  filter(count);
}

}  // namespace vervet::temporal
