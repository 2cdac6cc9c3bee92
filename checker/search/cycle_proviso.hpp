// A search that took only stubborn sets could go round a cycle and put a step off for ever. So a state's set is enough
// only if it leads on to a state that is expanded in full, or to one that is *open*, which means that its own round is
// still to come (after Bosnacki, Leue and Lluch Lafuente, "Partial-order reduction for general state exploring
// algorithms", 2006). By induction from the last round, every state can then reach one that is expanded in full.
//
// For temporal formulas, every way on must lead to such a state. The last state of a cycle to be expanded has no open
// one on that cycle, so each cycle has a state that is expanded in full: condition C3 of Peled's ample sets. The graph
// is reduced before any automaton sees it, so the fault that Siegel (2019) found in combining the two cannot arise.
//
// What is known here changes only between rounds, so the result is the same on any number of threads.
#pragma once

#include <span>

#include "search/store/state_table.hpp"

namespace vervet {

class CycleProviso {
 public:
  /// The id of a state that was open, or one of these two.
  using Lead = uint32_t;
  static constexpr Lead to_full_expansion = UINT32_MAX;
  static constexpr Lead unknown = UINT32_MAX - 1;

  explicit CycleProviso(MemoryBudget& memory) : leads_(&memory) {}

  void begin_round(std::span<const IdRange> states);
  /// Says where a state of an earlier round leads.
  void note(StateId state, Lead lead) { leads_[number_of(state)] = lead; }
  /// Follows the leads from a state until one is open, or is expanded in full.
  Lead lead_of(StateId state) const;

 private:
  static constexpr Lead open = UINT32_MAX - 2;

  BigVector<Lead> leads_;
};

}  // namespace vervet
