#include "temporal/fair_sccs.hpp"

#include <algorithm>
#include <utility>

#include "temporal/product_queue.hpp"
#include "temporal/strong_fairness.hpp"

namespace vervet::temporal {

FairSccs::FairSccs(const Product& product, std::span<const uint32_t> automaton_states,
                   const std::function<bool(ProductState)>& included)
    : product_(product),
      kripke_(product.kripke),
      numbers_(product),
      frames_(&kripke_.budget.memory()),
      stack_(&kripke_.budget.memory()),
      roots_(&kripke_.budget.memory()),
      search_again_(&kripke_.budget.memory()),
      tallies_(kripke_.constraint_count()) {
  trim(automaton_states, included);
  // Most edges lead to higher ids. Starting from the top, a search finds them done, and memory is read in order.
  for (uint32_t id = kripke_.size; id-- > 0;) {
    for (const uint32_t automaton_state : automaton_states) search_from({StateId{id}, automaton_state});
  }
  for (round_ = 1; !search_again_.empty(); ++round_) {
    const BigVector<ProductState> nodes =
        std::exchange(search_again_, BigVector<ProductState>(&kripke_.budget.memory()));
    for (const ProductState node : nodes) numbers_[node] = unvisited;
    for (const ProductState node : nodes) search_from(node);
  }
}

/// Leaves unvisited the included states that some cycle leads to (Kahn, 1962). Where a property holds that is often
/// none of them, and this is several times as fast as the search for SCCs. Meanwhile a state's number is 1 plus the
/// edges into it. A number that gets as far as `first_scc` stays there, so it never wraps round.
void FairSccs::trim(std::span<const uint32_t> automaton_states, const std::function<bool(ProductState)>& included) {
  // Adds to the number of a state that is not excluded, and returns the sum.
  const auto add = [&](ProductState node, uint32_t amount, bool is_shared) {
    uint32_t* entry = numbers_.find(node);
    if (entry == nullptr) return excluded;
    const std::atomic_ref number(*entry);
    const uint32_t before = number.load(std::memory_order_relaxed);
    const bool counts = before - 1 < first_scc - 1;
    if (is_shared) return counts ? number.fetch_add(amount, std::memory_order_relaxed) + amount : before;
    return *entry = before + (amount * (counts ? 1U : 0U));
  };
  const auto filter = [&](const auto& keep) -> ProductQueue::Filter {
    return [this, keep](std::span<ProductState> nodes, bool is_shared) {
      return keep_if(nodes, numbers_, [&](ProductState node) { return keep(node, is_shared); });
    };
  };
  const auto include = filter([&](ProductState node, bool) {
    if (included(node) && kripke_.knows_enabled(node.state)) numbers_[node] = unvisited;
    return false;
  });
  const auto is_included = filter([&](ProductState node, bool) { return number_now(node) != excluded; });
  const auto count_edge = filter([&](ProductState node, bool is_shared) {
    add(node, 1, is_shared);
    return false;
  });
  // A state may be both scanned and queued, and only one of the two may take its edges away.
  const auto exclude_unreached = filter([&](ProductState node, bool) {
    return number_now(node) == unvisited &&
           std::atomic_ref(numbers_[node]).exchange(excluded, std::memory_order_relaxed) == unvisited;
  });
  const auto remove_edge =
      filter([&](ProductState node, bool is_shared) { return add(node, ~0U, is_shared) == unvisited; });
  const auto forget_count = filter([&](ProductState node, bool) {
    if (number_now(node) != excluded) numbers_[node] = unvisited;
    return false;
  });
  ProductQueue queue(product_);
  queue.scan(automaton_states, include, {});
  queue.scan(automaton_states, is_included, count_edge);
  queue.scan(automaton_states, exclude_unreached, remove_edge);
  queue.drain(exclude_unreached, remove_edge);
  queue.scan(automaton_states, forget_count, {});
}

/// A state's number, while other threads may be changing it.
uint32_t FairSccs::number_now(ProductState node) const {
  uint32_t* entry = numbers_.find(node);
  return entry != nullptr ? std::atomic_ref(*entry).load(std::memory_order_relaxed) : excluded;
}

void FairSccs::enter(ProductState node) {
  if (stack_.size() + first_place == first_scc) throw std::bad_alloc();
  const auto number = static_cast<uint32_t>(stack_.size() + first_place);
  numbers_[node] = number;
  stack_.push_back(node);
  roots_.push_back({number, false});
  frames_.push_back({node});
  // The search visits one of these next. Fetching them together costs only one wait for memory.
  for (const Edge edge : kripke_.graph.edges(node.state)) {
    numbers_.prefetch({edge.target, node.automaton_state});
    kripke_.graph.prefetch_place(edge.target);
  }
}

void FairSccs::search_from(ProductState root) {
  if (numbers_.get(root) != unvisited) return;
  for (enter(root); !frames_.empty();) {
    kripke_.budget.throw_if_stopped();
    ProductState child;
    const bool descends = product_.find_edge(frames_.back().node, frames_.back().cursor, [&](const ProductEdge& edge) {
      child = edge.target;
      const uint32_t number = numbers_.get(child);
      if (number >= first_place && number < first_scc) {
        while (roots_.back().number > number) roots_.pop_back();
        roots_.back().has_cycle = true;
      }
      return number == unvisited;
    });
    if (descends) {
      enter(child);
      continue;
    }
    const ProductState node = frames_.back().node;
    frames_.pop_back();
    if (numbers_.get(node) != roots_.back().number) continue;
    const size_t first = roots_.back().number - first_place;
    numbers_[node] = excluded;
    if (roots_.back().has_cycle) judge(std::span(stack_).subspan(first));
    roots_.pop_back();
    stack_.resize(first);
  }
}

void FairSccs::judge(std::span<const ProductState> scc) {
  for (const ProductState node : scc) numbers_[node] = next_scc_;
  Marks always_missing = all_marks;
  std::vector<uint32_t> enabled;
  size_t not_taken = tallies_.size();
  // Once every constraint is taken and every mark is seen, the rest of the SCC cannot make it unfair.
  for (size_t i = 0; i < scc.size() && (not_taken > 0 || always_missing != 0); ++i) {
    kripke_.budget.throw_if_stopped();
    product_.prefetch_ahead(scc.subspan(i));
    product_.for_each_edge(scc[i], [&](const ProductEdge& edge) {
      if (numbers_.get(edge.target) != next_scc_) return;
      always_missing &= edge.missing_marks;
      for (const uint32_t constraint : kripke_.constraints_of(edge.source, edge.step))
        not_taken -= std::exchange(tallies_[constraint].taken, true) ? 0U : 1U;
    });
    kripke_.for_each_enabled(scc[i].state, [&](uint32_t constraint) {
      Tally& tally = tallies_[constraint];
      if (tally.last_node == i + 1) return;
      tally.last_node = i + 1;
      if (tally.nodes_enabling++ == 0) enabled.push_back(constraint);
    });
  }
  const auto starves_everywhere = [&](uint32_t constraint) {
    return !tallies_[constraint].taken && tallies_[constraint].nodes_enabling == scc.size();
  };
  const bool has_no_fair_part = always_missing != 0 || std::ranges::any_of(enabled, starves_everywhere);
  if (!has_no_fair_part && std::ranges::none_of(enabled, [&](uint32_t constraint) { return is_broken(constraint); })) {
    any_ = true;
    if (++next_scc_ == 0) throw std::bad_alloc();
  } else {
    for (const ProductState node : scc) numbers_[node] = excluded;
    if (!has_no_fair_part) keep_for_next_round(scc);
  }
  for (const uint32_t constraint : enabled) tallies_[constraint] = {};
}

void FairSccs::keep_for_next_round(std::span<const ProductState> scc) {
  // Pruning costs several rounds' worth, and some time for each constraint. Most SCCs are settled in a round or two.
  constexpr unsigned plain_rounds = 2;
  constexpr size_t smallest_pruned = 32;
  if (round_ >= plain_rounds && scc.size() >= std::max(smallest_pruned, tallies_.size() / smallest_pruned)) {
    prune_unfair_states(product_, scc, search_again_);
    return;
  }
  for (const ProductState node : scc) {
    kripke_.budget.throw_if_stopped();
    bool enables_broken = false;
    kripke_.for_each_enabled(node.state, [&](uint32_t constraint) { enables_broken |= is_broken(constraint); });
    if (!enables_broken) search_again_.push_back(node);
  }
}

}  // namespace vervet::temporal
