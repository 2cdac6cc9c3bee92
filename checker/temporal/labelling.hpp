// The labelling of a Kripke structure: which atoms are true in each state and on each edge, in as few bytes as they
// need.
#pragma once

#include "temporal/automaton.hpp"
#include "temporal/kripke_structure.hpp"

namespace vervet::temporal {

/// A flag for each state.
using StateSet = BigVector<uint8_t>;

/// Thrown where evaluating an atom is an error.
struct AtomFailed : std::exception {};

StateSet states_where(const FairKripkeStructure& kripke, Atom atom, uint32_t instance);

class Labelling {
 public:
  Labelling(const FairKripkeStructure& kripke, std::span<const Atom> atoms, uint32_t instance);
  /// A labelling with one atom, which is true in these states.
  explicit Labelling(const StateSet& states);

  /// The atoms that depend on the step.
  Letter step_atoms() const { return step_atoms_; }
  Letter of_state(StateId state) const { return read(of_states_, number_of(state)); }
  void prefetch(StateId state) const { __builtin_prefetch(of_states_.data() + (number_of(state) * width_)); }
  /// The letter of one of a state's edges. The index after the last edge stands for stopping in the state.
  Letter of_step(StateId state, uint32_t edge) const {
    return step_atoms_ == 0 ? 0 : read(of_steps_, first_step_[number_of(state)] + edge);
  }

  /// The different letters that occur, each with its state atoms and step atoms together.
  std::vector<Letter> alphabet(const FairKripkeStructure& kripke) const;

 private:
  Letter read(const BigVector<uint8_t>& letters, size_t index) const {
    Letter letter = 0;
    std::memcpy(&letter, letters.data() + (index * width_), sizeof letter);
    return letter & used_;
  }
  void label_steps(const FairKripkeStructure& kripke, std::span<const Atom> atoms, uint32_t instance);

  size_t width_ = 1;
  Letter used_ = 1;
  Letter step_atoms_ = 0;
  BigVector<uint8_t> of_states_;
  BigVector<uint8_t> of_steps_;
  BigVector<uint64_t> first_step_;
};

}  // namespace vervet::temporal
