#include "temporal/strong_fairness.hpp"

#include <algorithm>
#include <utility>

namespace vervet::temporal {
namespace {

/// Works on a copy of the SCC, in which a state is its index in `states_`.
class StrongFairnessPruner {
 public:
  StrongFairnessPruner(const Product& product, std::span<const ProductState> scc, BigVector<ProductState>& survivors)
      : kripke_(product.kripke),
        memory_(kripke_.budget.memory()),
        survivors_(survivors),
        states_(sorted(scc)),
        forwards_(scc.size(), memory_, [&](const auto& add) { for_each_inner_edge(product, add); }),
        backwards_(scc.size(), memory_,
                   [&](const auto& add) {
                     for (uint32_t source = 0; source < states_.size(); ++source) {
                       for (const Arc& arc : forwards_[source]) add(arc.other, {source, arc.step});
                     }
                   }),
        enablers_(kripke_.constraint_count(), memory_,
                  [&](const auto& add) {
                    for (uint32_t state = 0; state < states_.size(); ++state)
                      kripke_.for_each_enabled(states_[state].state,
                                               [&](uint32_t constraint) { add(constraint, state); });
                  }),
        edges_taking_(kripke_.constraint_count()),
        is_removed_(scc.size(), false, &memory_),
        is_seen_(scc.size(), false, &memory_),
        loose_ends_(&memory_) {}

  void run() {
    for (uint32_t state = 0; state < states_.size(); ++state) {
      for (const Arc& arc : forwards_[state]) {
        for (const uint32_t constraint : kripke_.constraints_of(states_[state].state, arc.step))
          ++edges_taking_[constraint];
      }
    }
    for (uint32_t constraint = 0; constraint < edges_taking_.size(); ++constraint) note_if_broken(constraint);
    do {
      while (!broken_.empty()) {
        const uint32_t constraint = broken_.back();
        broken_.pop_back();
        for (const uint32_t state : enablers_[constraint]) remove(state);
      }
    } while (split_off_closed_sets());
    for (uint32_t state = 0; state < states_.size(); ++state) {
      if (!is_removed_[state]) survivors_.push_back(states_[state]);
    }
  }

 private:
  struct Arc {
    uint32_t other = 0;
    StepId step{};
  };
  /// A state that has lost an edge, and whether that edge left it or entered it.
  using LooseEnd = std::pair<uint32_t, bool>;

  BigVector<ProductState> sorted(std::span<const ProductState> scc) const {
    BigVector<ProductState> states(scc.begin(), scc.end(), &memory_);
    std::ranges::sort(states);
    return states;
  }

  template <class Visit>
  void for_each_inner_edge(const Product& product, const Visit& visit) const {
    for (uint32_t source = 0; source < states_.size(); ++source) {
      kripke_.budget.throw_if_stopped();
      product.for_each_edge(states_[source], [&](const ProductEdge& edge) {
        const auto target = std::ranges::lower_bound(states_, edge.target);
        if (target != states_.end() && *target == edge.target)
          visit(source, Arc{static_cast<uint32_t>(target - states_.begin()), edge.step});
      });
    }
  }

  void note_if_broken(uint32_t constraint) {
    if (edges_taking_[constraint] == 0 && kripke_.is_strong(constraint)) broken_.push_back(constraint);
  }

  void remove(uint32_t state) {
    if (is_removed_[state]) return;
    kripke_.budget.throw_if_stopped();
    for (const Arc& arc : forwards_[state]) remove_edge(state, arc, false);
    // Marking the state in between keeps an edge from it to itself from being counted twice.
    is_removed_[state] = true;
    for (const Arc& arc : backwards_[state]) remove_edge(state, arc, true);
  }

  void remove_edge(uint32_t state, const Arc& arc, bool leaves_other) {
    if (is_removed_[arc.other]) return;
    loose_ends_.emplace_back(arc.other, leaves_other);
    for (const uint32_t constraint :
         kripke_.constraints_of(states_[leaves_other ? arc.other : state].state, arc.step)) {
      --edges_taking_[constraint];
      note_if_broken(constraint);
    }
  }

  /// No cycle joins the rest to a set of states that no edge leaves, or that no edge enters. Such a set has a loose
  /// end, so short searches from all of those find a small one cheaply. Its states survive, for the next round to
  /// judge.
  bool split_off_closed_sets() {
    BigVector<LooseEnd> ends = std::exchange(loose_ends_, BigVector<LooseEnd>(&memory_));
    std::erase_if(ends, [&](const LooseEnd& end) { return is_removed_[end.first]; });
    bool found = false;
    for (size_t limit = 8; !found && !ends.empty() && limit * ends.size() <= forwards_.item_count(); limit *= 2) {
      for (const auto& [state, goes_forwards] : ends) {
        if (!is_removed_[state]) found |= split_off_if_closed(state, goes_forwards ? forwards_ : backwards_, limit);
      }
    }
    return found;
  }

  /// Gives up after looking at about `limit` edges.
  bool split_off_if_closed(uint32_t origin, const GroupedLists<Arc>& arcs, size_t limit) {
    BigVector<uint32_t> reached(1, origin, &memory_);
    is_seen_[origin] = true;
    size_t done = 0;
    for (size_t work = 0; done < reached.size() && work + arcs[reached[done]].size() <= limit; ++done) {
      kripke_.budget.throw_if_stopped();
      work += arcs[reached[done]].size();
      for (const Arc& arc : arcs[reached[done]]) {
        if (is_removed_[arc.other] || is_seen_[arc.other]) continue;
        is_seen_[arc.other] = true;
        reached.push_back(arc.other);
      }
    }
    for (const uint32_t state : reached) is_seen_[state] = false;
    if (done < reached.size()) return false;
    for (const uint32_t state : reached) {
      survivors_.push_back(states_[state]);
      remove(state);
    }
    return true;
  }

  const FairKripkeStructure& kripke_;
  MemoryBudget& memory_;
  BigVector<ProductState>& survivors_;
  BigVector<ProductState> states_;
  GroupedLists<Arc> forwards_;
  GroupedLists<Arc> backwards_;
  /// For each constraint, the states that enable it, and how many of the edges that are left take it.
  GroupedLists<uint32_t> enablers_;
  std::vector<uint64_t> edges_taking_;
  /// The strong constraints that no edge takes any more, and whose enablers are still to be removed.
  std::vector<uint32_t> broken_;
  BigVector<bool> is_removed_;
  BigVector<bool> is_seen_;
  BigVector<LooseEnd> loose_ends_;
};

}  // namespace

void prune_unfair_states(const Product& product, std::span<const ProductState> scc,
                         BigVector<ProductState>& survivors) {
  StrongFairnessPruner(product, scc, survivors).run();
}

}  // namespace vervet::temporal
