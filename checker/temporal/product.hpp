// The product of the state graph and an automaton, which is never built: its edges are worked out as they are needed.
#pragma once

#include "temporal/letters.hpp"

namespace vervet::temporal {

struct Node {
  StateId state{};
  uint32_t phase = 0;  // the automaton's state

  bool operator==(const Node&) const = default;
};

struct Move {
  Node target;
  StepId step{};
  uint64_t postponed = 0;
};

struct Product {
  /// How far the moves of a node have been gone through.
  struct Cursor {
    uint32_t transition = 0;
    uint32_t edge = 0;
  };

  const Runs& runs;
  const Automaton& automaton;
  const Letters& letters;

  /// Calls `visit(move)` from the cursor on, until one returns true. Returns whether one did.
  template <class Visit>
  bool find_move(Node node, Cursor& cursor, const Visit& visit) const {
    const auto& transitions = automaton.states[node.phase].transitions;
    const Letter letter = letters.of_state(node.state);
    const Letter step_atoms = letters.step_atoms();
    for (; cursor.transition < transitions.size(); ++cursor.transition, cursor.edge = 0) {
      const Automaton::Transition transition = transitions[cursor.transition];
      if (!transition.allows(letter, ~step_atoms)) continue;
      const bool asks_about_step = ((transition.holds | transition.fails) & step_atoms) != 0;
      const Edges edges = runs.graph.edges(node.state);
      for (uint32_t index = cursor.edge; index < edges.size(); ++index) {
        if (asks_about_step && !transition.allows(letters.of_step(node.state, index), step_atoms)) continue;
        const Edge edge = edges[index];
        if (!visit(Move{{edge.target, transition.target}, edge.step, transition.postponed})) continue;
        cursor.edge = index + 1;
        return true;
      }
    }
    return false;
  }

  template <class Visit>
  void for_each_move(Node node, const Visit& visit) const {
    Cursor cursor;
    find_move(node, cursor, [&](const Move& move) { return visit(move), false; });
  }
};

/// A T for each node, zero at first. A phase takes memory only once it is written to.
template <class T>
class NodeMap {
 public:
  explicit NodeMap(const Product& product) : runs_(product.runs), rows_(product.automaton.states.size()) {}

  T get(Node node) const { return rows_[node.phase] != nullptr ? rows_[node.phase][number_of(node.state)] : T{}; }
  T& operator[](Node node) {
    T*& row = rows_[node.phase];
    if (row == nullptr) [[unlikely]] {
      row = pages_.emplace_back(runs_.budget.memory(), runs_.size * sizeof(T)).template as<T>();
    }
    return row[number_of(node.state)];
  }
  void prefetch(Node node) const { __builtin_prefetch(rows_[node.phase] + number_of(node.state)); }
  bool has_phase(uint32_t phase) const { return rows_[phase] != nullptr; }

 private:
  const Runs& runs_;
  std::vector<T*> rows_;
  std::vector<Pages> pages_;
};

/// For one who visits these in order: fetches the edges of those that come soon.
/// Unless this is inlined, GCC sees no effect in it and drops the call.
[[gnu::always_inline]] inline void prefetch_ahead(const Graph& graph, std::span<const Node> nodes) {
  constexpr size_t ahead = 8;
  if (nodes.size() <= 2 * ahead) return;
  graph.prefetch_place(nodes[2 * ahead].state);
  graph.prefetch_edges(nodes[ahead].state);
}

/// First in, first out. Knowing what comes next, it fetches the edges ahead of time, which a depth-first search cannot.
class NodeQueue {
 public:
  explicit NodeQueue(const Runs& runs) : runs_(runs), current_(&runs.budget.memory()), next_(&runs.budget.memory()) {}

  void push(Node node) { next_.push_back(node); }

  /// `visit` may push more.
  template <class Visit>
  void drain(const Visit& visit) {
    for (; !next_.empty(); current_.clear()) {
      current_.swap(next_);
      for (size_t i = 0; i < current_.size(); ++i) {
        runs_.budget.throw_if_stopped();
        prefetch_ahead(runs_.graph, std::span(current_).subspan(i));
        visit(current_[i]);
      }
    }
  }

 private:
  const Runs& runs_;
  BigVector<Node> current_;
  BigVector<Node> next_;
};

/// Breadth-first searches for shortest paths. Moves are tried in an order that does not depend on ids.
class PathFinder {
 public:
  using MoveTest = std::function<bool(const Move&)>;

  explicit PathFinder(const Product& product)
      : product_(product), seen_(product), queue_(&product.runs.budget.memory()) {}

  /// The moves from a start, that one included, to the first node that is a goal. Empty if there is none.
  std::vector<Move> from_starts(const std::function<bool(Node)>& is_goal);
  /// One move at least, all of them `allowed`, up to the first that is a goal. Empty if there is none.
  std::vector<Move> from(Node origin, const MoveTest& allowed, const MoveTest& is_goal);

 private:
  struct Entry {
    Move move;
    size_t parent;
  };
  static constexpr size_t no_parent = SIZE_MAX;

  /// Returns whether the move ends the search.
  bool offer(const Move& move, size_t parent, const MoveTest& is_goal);
  std::vector<Move> search(bool found, const MoveTest& allowed, const MoveTest& is_goal);

  const Product& product_;
  NodeMap<bool> seen_;
  BigVector<Entry> queue_;
};

void append(Run& run, std::span<const Move> moves);

}  // namespace vervet::temporal
