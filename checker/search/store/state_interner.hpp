// Numbers states 0, 1, 2, … in the order in which they are first seen. It serves one thread, one state at a time.
#pragma once

#include "search/store/state_table.hpp"

namespace vervet {

class StateInterner {
 public:
  /// A state is `words_for(bits)` words, whose bits from `bits` up are zero.
  StateInterner(uint64_t bits, MemoryBudget& memory)
      : table_(bits, StateTable::most_states, memory), writer_(table_.new_writer()) {}

  /// The state is new if its id is what `size()` was before. Throws std::bad_alloc at the limit on memory.
  StateId intern(const Word* state) {
    while (true) {
      if (const std::optional<StateId> id = table_.insert(writer_, state)) return *id;
      ThreadPool this_thread(1);
      if (!table_.make_room(this_thread)) throw std::bad_alloc();
    }
  }

  std::optional<StateId> find(const Word* state) const { return table_.find(state); }
  void load(StateId id, Word* state) const { table_.load({number_of(id), number_of(id) + 1}, state); }
  uint32_t size() const { return writer_.states_added(); }

 private:
  StateTable table_;
  StateTable::Writer& writer_;
};

}  // namespace vervet
