// The fairness constraints that depend on a step's source state: those of `fair deliver(m)`, where the step stands for
// another member in each state, and of `fair … when`. Only the values that occur in the graph get a constraint.
#pragma once

#include <map>
#include <set>

#include "search/search.hpp"

namespace vervet::temporal {

class StateConstraints {
 public:
  /// It numbers its constraints after those of the signature.
  StateConstraints(const TransitionSystem& system, uint32_t states, Budget& budget);

  /// Finds the constraints of the enabled steps of one state. `fixed` has those that a step has in every state.
  void add_state(StateId id, const Word* state, const Graph& graph,
                 const std::function<std::span<const uint32_t>(StepId)>& fixed);

  /// All the constraints of the step, if it has any that depend on the state.
  const BigVector<uint32_t>* find(StateId source, StepId step) const;
  /// For each of its own constraints, whether it is strong.
  const std::vector<bool>& strengths() const { return strengths_; }
  /// A `fair` line whose condition is an error in some state.
  const StateFairness* failed() const { return failed_; }

 private:
  struct Entry {
    StepId step{};
    const BigVector<uint32_t>* constraints = nullptr;
  };

  void add_constraint(size_t rule, const Word* state, StepId step, BigVector<uint32_t>& constraints);

  const TransitionSystem& system_;
  Budget& budget_;
  /// For each action, the signature's rules about it.
  std::vector<std::vector<size_t>> rules_;
  /// A key is the values of a line's names, and then the number of the line.
  std::pmr::map<BigVector<Word>, uint32_t> constraint_for_key_;
  std::pmr::set<BigVector<uint32_t>> lists_;
  /// The entries of one state lie together, in the order of their steps.
  BigVector<Entry> entries_;
  BigVector<Range> entries_of_state_;
  std::vector<bool> strengths_;
  const StateFairness* failed_ = nullptr;
  std::vector<Word> values_;
  BigVector<Word> key_;
};

}  // namespace vervet::temporal
