// The product of the state graph and an automaton, which is never built: its edges are worked out as they are needed.
#pragma once

#include <atomic>
#include <mutex>

#include "temporal/labelling.hpp"

namespace vervet::temporal {

struct ProductState {
  StateId state{};
  uint32_t automaton_state = 0;

  auto operator<=>(const ProductState&) const = default;
};

struct ProductEdge {
  ProductState target;
  StepId step{};
  Marks missing_marks = 0;
  StateId source{};
};

struct Product {
  /// A position among the edges of one product state.
  struct Cursor {
    uint32_t transition = 0;
    uint32_t edge = 0;
  };

  const FairKripkeStructure& kripke;
  const Automaton& automaton;
  const Labelling& labelling;

  /// Calls `visit(edge)` from the cursor on, until one call returns true. Returns whether one did.
  template <class Visit>
  bool find_edge(ProductState node, Cursor& cursor, const Visit& visit) const {
    const auto& transitions = automaton.states[node.automaton_state].transitions;
    const Letter letter = labelling.of_state(node.state);
    const Letter step_atoms = labelling.step_atoms();
    for (; cursor.transition < transitions.size(); ++cursor.transition, cursor.edge = 0) {
      const Automaton::Transition transition = transitions[cursor.transition];
      if (!transition.allows(letter, ~step_atoms)) continue;
      const bool asks_about_step = transition.tests(step_atoms);
      const Edges edges = kripke.graph.edges(node.state);
      for (uint32_t index = cursor.edge; index < edges.size(); ++index) {
        if (asks_about_step && !transition.allows(labelling.of_step(node.state, index), step_atoms)) continue;
        const Edge edge = edges[index];
        if (!visit(ProductEdge{{edge.target, transition.target}, edge.step, transition.missing_marks, node.state}))
          continue;
        cursor.edge = index + 1;
        return true;
      }
    }
    return false;
  }

  template <class Visit>
  void for_each_edge(ProductState node, const Visit& visit) const {
    Cursor cursor;
    find_edge(node, cursor, [&](const ProductEdge& edge) {
      visit(edge);
      return false;
    });
  }

  /// Fetches the edges and letters of the states that a loop over `nodes` will soon come to.
  /// Unless this is inlined, GCC sees no effect in it and drops the call.
  [[gnu::always_inline]] void prefetch_ahead(std::span<const ProductState> nodes) const {
    constexpr size_t ahead = 12;
    kripke.graph.prefetch_place(nodes[std::min(2 * ahead, nodes.size() - 1)].state);
    const StateId soon = nodes[std::min(ahead, nodes.size() - 1)].state;
    kripke.graph.prefetch_edges(soon);
    labelling.prefetch(soon);
  }
};

/// A T for each product state, zero at first. The row of an automaton state takes memory only once it is written to.
/// Several threads may use it, if they reach the entries through `std::atomic_ref`.
template <class T>
class ProductMap {
 public:
  explicit ProductMap(const Product& product) : kripke_(product.kripke), rows_(product.automaton.states.size()) {}

  /// Returns null if nothing in the state's row has been written.
  T* find(ProductState node) const {
    T* entries = row(node.automaton_state);
    return entries != nullptr ? entries + number_of(node.state) : nullptr;
  }
  T get(ProductState node) const {
    const T* entry = find(node);
    return entry != nullptr ? *entry : T{};
  }
  T& operator[](ProductState node) {
    T* entries = row(node.automaton_state);
    if (entries == nullptr) [[unlikely]]
      entries = add_row(node.automaton_state);
    return entries[number_of(node.state)];
  }
  void prefetch(ProductState node) const { __builtin_prefetch(find(node)); }
  bool has_row(uint32_t automaton_state) const { return row(automaton_state) != nullptr; }

 private:
  T* row(uint32_t automaton_state) const { return rows_[automaton_state].load(std::memory_order_acquire); }
  [[gnu::noinline]] T* add_row(uint32_t automaton_state) {
    const std::scoped_lock lock(adding_);
    if (!has_row(automaton_state))
      rows_[automaton_state] = pages_.emplace_back(kripke_.budget.memory(), kripke_.size * sizeof(T)).template as<T>();
    return row(automaton_state);
  }

  const FairKripkeStructure& kripke_;
  std::vector<std::atomic<T*>> rows_;
  std::vector<Pages> pages_;
  std::mutex adding_;
};

/// Breadth-first searches for shortest paths. Edges are tried in the order of their steps, so a path does
/// not depend on the ids, which vary with the number of threads.
class PathFinder {
 public:
  using EdgeTest = std::function<bool(const ProductEdge&)>;

  explicit PathFinder(const Product& product)
      : product_(product), seen_(product), queue_(&product.kripke.budget.memory()) {}

  /// A shortest path to a goal, whose first edge is a start. It is empty if there is none.
  std::vector<ProductEdge> from_starts(const std::function<bool(ProductState)>& is_goal);
  /// A shortest path of `allowed` edges whose last edge is a goal. It is empty if there is none.
  std::vector<ProductEdge> from(ProductState origin, const EdgeTest& allowed, const EdgeTest& is_goal);

 private:
  struct Entry {
    ProductEdge edge;
    size_t parent;
  };
  static constexpr size_t no_parent = SIZE_MAX;

  /// Returns whether the edge ends the search.
  bool offer(const ProductEdge& edge, size_t parent, const EdgeTest& is_goal);
  std::vector<ProductEdge> search(bool found, const EdgeTest& allowed, const EdgeTest& is_goal);

  const Product& product_;
  ProductMap<bool> seen_;
  BigVector<Entry> queue_;
};

}  // namespace vervet::temporal
