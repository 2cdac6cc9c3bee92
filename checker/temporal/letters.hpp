// The truth of an automaton's atoms in every state and on every edge, in as few bytes as they need.
#pragma once

#include "temporal/automaton.hpp"
#include "temporal/runs.hpp"

namespace vervet::temporal {

/// A flag for each state.
using StateSet = BigVector<uint8_t>;

/// Thrown where evaluating an atom is an error.
struct AtomFailed : std::exception {};

StateSet states_where(const Runs& runs, Atom atom, uint32_t instance);

class Letters {
 public:
  Letters(const Runs& runs, std::span<const Atom> atoms, uint32_t instance);
  /// One atom, true in these states.
  explicit Letters(const StateSet& states);

  /// The atoms that depend on the step.
  Letter step_atoms() const { return step_atoms_; }
  Letter of_state(StateId state) const { return read(of_states_, number_of(state)); }
  /// Of a state's edge of this index. One past the last is the letter of stopping there.
  Letter of_step(StateId state, uint32_t edge) const {
    return step_atoms_ == 0 ? 0 : read(of_steps_, first_step_[number_of(state)] + edge);
  }

  /// Each that some edge or stop has, once.
  std::vector<Letter> all(const Runs& runs) const;

 private:
  Letter read(const BigVector<uint8_t>& letters, size_t index) const {
    Letter letter = 0;
    std::memcpy(&letter, letters.data() + (index * width_), sizeof letter);
    return letter & used_;
  }
  void label_steps(const Runs& runs, std::span<const Atom> atoms, uint32_t instance);

  size_t width_ = 1;
  Letter used_ = 1;
  Letter step_atoms_ = 0;
  BigVector<uint8_t> of_states_;
  BigVector<uint8_t> of_steps_;
  BigVector<uint64_t> first_step_;
};

}  // namespace vervet::temporal
