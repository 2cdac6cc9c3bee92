// The cycle proviso on a cluster, where a state's successors are on other ranks. A round first takes only the stubborn
// sets. The owner of each successor answers if it is open, or leads to a state that is expanded in full. The states
// that get no answer then take the rest of their steps.
//
// Leads to open states are not kept, because they would cross ranks. So a little less is left out than by one process,
// and the result is the same on any number of ranks.
#pragma once

#include "search/cluster/exchange.hpp"
#include "search/cycle_proviso.hpp"

namespace vervet {

class SharedProviso {
 public:
  SharedProviso(CycleProviso& proviso, MemoryBudget& memory) : proviso_(proviso), answers_(&memory), rest_(&memory) {}

  void begin_round(std::span<const IdRange> level);
  /// `ids` are those of the parcel's states.
  Message answer(const Parcel& parcel, std::span<const StateId> ids) const;
  void note(const Message& answer);
  /// Tells the proviso where the level's states lead, and returns those that must take the rest of their steps.
  std::span<const IdRange> end_round(std::span<const IdRange> level);

 private:
  /// A later one is better.
  enum class Answer : uint8_t { None, Open, ToFullExpansion };

  CycleProviso& proviso_;
  /// The best answer for each id.
  BigVector<Answer> answers_;
  BigVector<IdRange> rest_;
};

}  // namespace vervet
