// A generalised Büchi automaton with its acceptance on transitions, made by the tableau of Couvreur,
// "On-the-fly verification of linear temporal logic", 1999.
#pragma once

#include <optional>
#include <span>

#include "support/budget.hpp"
#include "temporal/ltl.hpp"

namespace vervet::temporal {

/// A bit for each atom that is true.
using Letter = uint64_t;

struct Automaton {
  struct Transition {
    Letter holds = 0;
    Letter fails = 0;
    uint32_t target = 0;
    /// A bit for each `until` that it puts off. A run is accepted if it puts none off for ever.
    uint64_t postponed = 0;

    /// Going by the atoms in `known` alone.
    bool allows(Letter letter, Letter known) const { return (((holds & ~letter) | (fails & letter)) & known) == 0; }
  };
  struct State {
    /// What is asked of the run from here.
    Ltl::Id formula = Ltl::yes;
    std::vector<Transition> transitions;
  };

  std::vector<Atom> atoms;
  /// State 0 is the start. From every other, some run is accepted.
  std::vector<State> states;
  /// The strongly connected sets of states in which a run can be accepted.
  std::vector<std::vector<uint32_t>> accepting_parts;
  /// The state that accepts whatever follows.
  std::optional<uint32_t> satisfied;
};

inline constexpr size_t most_atoms = 64;

/// The atoms of a formula, or nothing if it has more than `most_atoms` of them, or of untils.
std::optional<std::vector<Atom>> atoms_of(const Ltl& ltl, Ltl::Id formula);

/// Returns nothing if the automaton is large. Both throw Stopped.
std::optional<Automaton> translate(Ltl& ltl, Ltl::Id formula, const Budget& budget);
/// An automaton for runs of these letters alone. With many atoms few of their combinations occur, and this is far
/// smaller.
std::optional<Automaton> translate_for(Ltl& ltl, Ltl::Id formula, std::span<const Letter> letters,
                                       const Budget& budget);

}  // namespace vervet::temporal
