#include "temporal/lasso.hpp"

#include <algorithm>
#include <stdexcept>

namespace vervet::temporal {
namespace {

/// What a cycle must still do in order to be accepted and fair. A strong constraint is pending from when it is first
/// enabled until it is taken. A weak one is pending only while it has been enabled in every state so far.
class PendingAcceptance {
 public:
  PendingAcceptance(const Product& product, ProductState entry)
      : kripke_(product.kripke),
        constraints_(kripke_.constraint_count()),
        enables_all_weak_(kripke_.size, false, &kripke_.budget.memory()) {
    // A mark that every first edge has needs no detour.
    for (const auto& transition : product.automaton.states[entry.automaton_state].transitions)
      missing_marks_ |= transition.missing_marks;
    kripke_.for_each_enabled(entry.state, [&](uint32_t constraint) { make_pending(constraint); });
  }

  bool is_empty() const { return missing_marks_ == 0 && pending_ == 0; }

  bool is_reduced_by(const ProductEdge& edge) {
    const auto is_pending = [&](uint32_t constraint) { return constraints_[constraint].status == Status::Pending; };
    if ((missing_marks_ & ~edge.missing_marks) != 0 ||
        std::ranges::any_of(kripke_.constraints_of(edge.source, edge.step), is_pending))
      return true;
    // The pending weak constraints only get fewer, so a state that enables them all need not be looked at again.
    const uint32_t target = number_of(edge.target.state);
    if (pending_weak_.empty() || enables_all_weak_[target]) return false;
    find_enabled(edge.target.state);
    enables_all_weak_[target] = std::ranges::all_of(pending_weak_, [&](uint32_t weak) { return is_enabled(weak); });
    return !enables_all_weak_[target];
  }

  void follow(const ProductEdge& edge) {
    kripke_.budget.throw_if_stopped();
    missing_marks_ &= edge.missing_marks;
    for (const uint32_t constraint : kripke_.constraints_of(edge.source, edge.step)) satisfy(constraint);
    kripke_.for_each_enabled(edge.target.state, [&](uint32_t constraint) {
      if (kripke_.is_strong(constraint)) make_pending(constraint);
    });
    find_enabled(edge.target.state);
    for (const uint32_t weak : pending_weak_) {
      if (!is_enabled(weak)) satisfy(weak);
    }
    std::erase_if(pending_weak_, [&](uint32_t weak) { return constraints_[weak].status == Status::Satisfied; });
  }

 private:
  enum class Status : uint8_t { Unseen, Pending, Satisfied };
  struct Constraint {
    Status status = Status::Unseen;
    /// The last call of `find_enabled` that found it enabled.
    uint64_t enabled_in = 0;
  };

  void find_enabled(StateId state) {
    ++calls_;
    kripke_.for_each_enabled(state, [&](uint32_t constraint) { constraints_[constraint].enabled_in = calls_; });
  }
  bool is_enabled(uint32_t constraint) const { return constraints_[constraint].enabled_in == calls_; }

  void make_pending(uint32_t constraint) {
    if (constraints_[constraint].status != Status::Unseen) return;
    constraints_[constraint].status = Status::Pending;
    ++pending_;
    if (!kripke_.is_strong(constraint)) pending_weak_.push_back(constraint);
  }

  void satisfy(uint32_t constraint) {
    if (constraints_[constraint].status == Status::Pending) --pending_;
    constraints_[constraint].status = Status::Satisfied;
  }

  const FairKripkeStructure& kripke_;
  Marks missing_marks_ = 0;
  std::vector<Constraint> constraints_;
  size_t pending_ = 0;
  std::vector<uint32_t> pending_weak_;
  BigVector<bool> enables_all_weak_;
  uint64_t calls_ = 0;
};

}  // namespace

std::vector<ProductEdge> fair_cycle(const Product& product, const FairSccs& sccs, ProductState entry) {
  PathFinder paths(product);
  PendingAcceptance pending(product, entry);
  const auto stays_inside = [&](const ProductEdge& edge) { return sccs.share_an_scc(edge.target, entry); };
  const auto is_goal = [&](const ProductEdge& edge) {
    return pending.is_empty() ? edge.target == entry : pending.is_reduced_by(edge);
  };
  std::vector<ProductEdge> cycle;
  // The way back may enable a strong constraint, and then the cycle goes round once more.
  for (ProductState at = entry; cycle.empty() || !pending.is_empty() || at != entry; at = cycle.back().target) {
    const std::vector<ProductEdge> leg = paths.from(at, stays_inside, is_goal);
    if (leg.empty()) throw std::logic_error("a fair component has no fair loop");
    for (const ProductEdge& edge : leg) pending.follow(edge);
    cycle.insert(cycle.end(), leg.begin(), leg.end());
  }
  return cycle;
}

}  // namespace vervet::temporal
