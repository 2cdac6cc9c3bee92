// A generalised Büchi automaton with its acceptance on transitions, made by the tableau of Couvreur,
// "On-the-fly verification of linear temporal logic", 1999.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "support/budget.hpp"
#include "temporal/ltl.hpp"

namespace vervet::temporal {

/// A bit for each atom that is true.
using Letter = uint64_t;
/// A bit for each acceptance mark. Each `until` has a mark, which a transition lacks if it puts off that `until`.
using Marks = uint64_t;
inline constexpr Marks all_marks = ~Marks{0};

/// It accepts a run in which every mark occurs again and again.
struct Automaton {
  struct Transition {
    /// The atoms that must be true, and those that must be false.
    Letter positive = 0;
    Letter negative = 0;
    uint32_t target = 0;
    Marks missing_marks = 0;

    /// Whether the letter satisfies it, as far as the atoms in `known` tell.
    bool allows(Letter letter, Letter known) const {
      return (((positive & ~letter) | (negative & letter)) & known) == 0;
    }
    bool tests(Letter some_atoms) const { return ((positive | negative) & some_atoms) != 0; }
  };
  struct State {
    /// What the rest of the run must satisfy.
    Ltl::Id formula = Ltl::tt;
    std::vector<Transition> transitions;
  };

  std::vector<Atom> atoms;
  /// State 0 is the start. Transitions lead only to states from which some run is accepted.
  std::vector<State> states;
  /// The strongly connected components in which a run can be accepted.
  std::vector<std::vector<uint32_t>> accepting_sccs;
  /// The state that accepts whatever follows.
  std::optional<uint32_t> accepting_sink;

  /// Whether it can stay in state 0 whatever happens.
  bool may_wait_at_start() const {
    return std::ranges::any_of(states[0].transitions,
                               [](const Transition& own) { return own.target == 0 && !own.tests(~Letter{0}); });
  }
};

inline constexpr size_t max_atoms = 64;

/// The atoms of a formula, or nothing if it has more than `max_atoms` of them, or of untils.
std::optional<std::vector<Atom>> atoms_of(const Ltl& ltl, Ltl::Id formula);

/// Returns nothing if the automaton is large, and throws Stopped. With an alphabet, the automaton is only for runs of
/// those letters. Few combinations of many atoms occur, so that one is far smaller.
std::optional<Automaton> translate(Ltl& ltl, Ltl::Id formula, const Budget& budget,
                                   std::span<const Letter> alphabet = {});

}  // namespace vervet::temporal
