#include "temporal/cycles.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace vervet::temporal {
namespace {

/// What a loop in the making still has to do.
class Debts {
 public:
  Debts(const Product& product, Node first)
      : runs_(product.runs), kept_(runs_.signature.fairness.size()), owed_(enabled_in(first.state)) {
    // What no first move puts off needs no detour.
    for (const auto& transition : product.automaton.states[first.phase].transitions) postponed_ |= transition.postponed;
  }

  bool none() const { return postponed_ == 0 && owed_.empty(); }

  bool is_lessened_by(const Move& move) const {
    if ((postponed_ & ~move.postponed) != 0) return true;
    if (std::ranges::any_of(runs_.promises(move.step), [&](uint32_t promise) { return owed_.contains(promise); }))
      return true;
    const std::set<uint32_t> enabled = owed_.empty() ? owed_ : enabled_in(move.target.state);
    return std::ranges::any_of(owed_,
                               [&](uint32_t promise) { return !is_strong(promise) && !enabled.contains(promise); });
  }

  void take(const Move& move) {
    postponed_ &= move.postponed;
    for (const uint32_t promise : runs_.promises(move.step)) kept_[promise] = true;
    const std::set<uint32_t> enabled = enabled_in(move.target.state);
    std::ranges::copy_if(enabled, std::inserter(owed_, owed_.end()),
                         [&](uint32_t promise) { return is_strong(promise); });
    std::erase_if(
        owed_, [&](uint32_t promise) { return kept_[promise] || (!is_strong(promise) && !enabled.contains(promise)); });
  }

 private:
  bool is_strong(uint32_t promise) const { return runs_.signature.fairness[promise].strong; }

  std::set<uint32_t> enabled_in(StateId state) const {
    std::set<uint32_t> enabled;
    for (const Edge edge : runs_.graph.edges(state))
      std::ranges::copy(runs_.promises(edge.step), std::inserter(enabled, enabled.end()));
    return enabled;
  }

  const Runs& runs_;
  std::vector<bool> kept_;
  std::set<uint32_t> owed_;
  uint64_t postponed_ = 0;
};

}  // namespace

FairCycles::FairCycles(const Product& product, std::span<const uint32_t> phases,
                       const std::function<bool(Node)>& in_play)
    : product_(product),
      runs_(product.runs),
      marks_(product),
      frames_(&runs_.budget.memory()),
      stack_(&runs_.budget.memory()),
      roots_(&runs_.budget.memory()),
      search_again_(&runs_.budget.memory()),
      tallies_(runs_.signature.fairness.size()) {
  for (const uint32_t phase : phases) {
    for (uint32_t id = 0; id < runs_.size; ++id) {
      if (const Node node{StateId{id}, phase}; in_play(node) && runs_.can_judge(node.state)) marks_[node] = unvisited;
    }
  }
  trim(phases);
  // Most edges lead to higher ids. Starting from the top, a search finds them done, and memory is read in order.
  for (uint32_t id = runs_.size; id-- > 0;) {
    for (const uint32_t phase : phases) search_from({StateId{id}, phase});
  }
  while (!search_again_.empty()) {
    const BigVector<Node> nodes = std::exchange(search_again_, BigVector<Node>(&runs_.budget.memory()));
    for (const Node node : nodes) marks_[node] = unvisited;
    for (const Node node : nodes) search_from(node);
  }
}

/// Takes out the nodes that no cycle leads to (Kahn, 1962). Where a property holds that is often all of them, and
/// this is several times as fast as the search for components. Meanwhile a mark is 1 plus the moves into its node.
void FairCycles::trim(std::span<const uint32_t> phases) {
  const auto for_each_in_play = [&](const auto& visit) {
    for (const uint32_t phase : phases) {
      for (uint32_t id = 0; id < runs_.size; ++id) {
        if (const Node node{StateId{id}, phase}; marks_.get(node) != out_of_play) visit(node);
      }
    }
  };
  for_each_in_play([&](Node node) {
    runs_.budget.throw_if_stopped();
    product_.for_each_move(node, [&](const Move& move) {
      uint32_t& mark = marks_[move.target];
      mark += mark != out_of_play && mark != UINT32_MAX ? 1 : 0;
    });
  });
  NodeQueue unreached(runs_);
  for_each_in_play([&](Node node) {
    if (marks_.get(node) == unvisited) unreached.push(node);
  });
  unreached.drain([&](Node node) {
    marks_[node] = out_of_play;
    product_.for_each_move(node, [&](const Move& move) {
      uint32_t& mark = marks_[move.target];
      mark -= mark != out_of_play && mark != UINT32_MAX ? 1 : 0;
      if (mark == unvisited) unreached.push(move.target);
    });
  });
  for_each_in_play([&](Node node) { marks_[node] = unvisited; });
}

void FairCycles::enter(Node node) {
  if (stack_.size() + first_place == first_component) throw std::bad_alloc();
  const auto mark = static_cast<uint32_t>(stack_.size() + first_place);
  marks_[node] = mark;
  stack_.push_back(node);
  roots_.push_back({mark, false});
  frames_.push_back({node});
  // One of these is next. Fetched together, they cost one wait.
  for (const Edge edge : runs_.graph.edges(node.state)) {
    marks_.prefetch({edge.target, node.phase});
    runs_.graph.prefetch_place(edge.target);
  }
}

void FairCycles::search_from(Node root) {
  if (marks_.get(root) != unvisited) return;
  for (enter(root); !frames_.empty();) {
    runs_.budget.throw_if_stopped();
    Node child;
    const bool descends = product_.find_move(frames_.back().node, frames_.back().cursor, [&](const Move& move) {
      const uint32_t mark = marks_.get(child = move.target);
      if (mark >= first_place && mark < first_component) {
        while (roots_.back().mark > mark) roots_.pop_back();
        roots_.back().has_cycle = true;
      }
      return mark == unvisited;
    });
    if (descends) {
      enter(child);
      continue;
    }
    const Node node = frames_.back().node;
    frames_.pop_back();
    if (marks_.get(node) != roots_.back().mark) continue;
    const size_t first = roots_.back().mark - first_place;
    marks_[node] = out_of_play;
    if (roots_.back().has_cycle) judge(std::span(stack_).subspan(first));
    roots_.pop_back();
    stack_.resize(first);
  }
}

void FairCycles::judge(std::span<const Node> component) {
  for (const Node node : component) marks_[node] = next_component_;
  uint64_t always_postponed = ~uint64_t{0};
  std::vector<uint32_t> enabled;
  size_t unkept = tallies_.size();
  // Once nothing is owed, the rest of the component cannot make it unfair.
  for (size_t i = 0; i < component.size() && (unkept > 0 || always_postponed != 0); ++i) {
    runs_.budget.throw_if_stopped();
    prefetch_ahead(runs_.graph, component.subspan(i));
    product_.for_each_move(component[i], [&](const Move& move) {
      if (marks_.get(move.target) != next_component_) return;
      always_postponed &= move.postponed;
      for (const uint32_t promise : runs_.promises(move.step))
        unkept -= std::exchange(tallies_[promise].kept, true) ? 0U : 1U;
    });
    for (const Edge edge : runs_.graph.edges(component[i].state)) {
      for (const uint32_t promise : runs_.promises(edge.step)) {
        Tally& tally = tallies_[promise];
        if (std::exchange(tally.last_node, i + 1) != i + 1 && tally.nodes_enabling++ == 0) enabled.push_back(promise);
      }
    }
  }
  const auto is_broken = [&](uint32_t promise) {
    return !tallies_[promise].kept && runs_.signature.fairness[promise].strong;
  };
  const auto dooms_all = [&](uint32_t promise) {
    return !tallies_[promise].kept && tallies_[promise].nodes_enabling == component.size();
  };
  const bool is_hopeless = always_postponed != 0 || std::ranges::any_of(enabled, dooms_all);
  if (!is_hopeless && std::ranges::none_of(enabled, is_broken)) {
    any_ = true;
    if (++next_component_ == 0) throw std::bad_alloc();
  } else {
    for (const Node node : component) {
      marks_[node] = out_of_play;
      bool stays = !is_hopeless;
      for (const Edge edge : stays ? runs_.graph.edges(node.state) : Edges())
        stays &= std::ranges::none_of(runs_.promises(edge.step), is_broken);
      if (stays) search_again_.push_back(node);
    }
  }
  for (const uint32_t promise : enabled) tallies_[promise] = {};
}

std::vector<Move> FairCycles::loop_from(Node entry, PathFinder& paths) const {
  const auto stays_inside = [&](const Move& move) { return marks_.get(move.target) == marks_.get(entry); };
  Debts debts(product_, entry);
  std::vector<Move> loop;
  // The way back may enable a strong promise, and then the loop goes round once more.
  for (Node at = entry; loop.empty() || !debts.none() || at != entry; at = loop.back().target) {
    const std::vector<Move> leg = paths.from(at, stays_inside, [&](const Move& move) {
      return debts.none() ? move.target == entry : debts.is_lessened_by(move);
    });
    if (leg.empty()) throw std::logic_error("a fair component has no fair loop");
    for (const Move& move : leg) debts.take(move);
    loop.insert(loop.end(), leg.begin(), leg.end());
  }
  return loop;
}

}  // namespace vervet::temporal
