// The part of a model that has been looked at. States are expanded only when a search reaches them, and each search
// has an allowance of work, so this helps on models far too large to explore.
#pragma once

#include "search/store/store.hpp"
#include "support/budget.hpp"
#include "testing/system_under_test.hpp"

namespace vervet::testing {

/// A state's number, from 1.
using Place = uint32_t;
/// Before any start.
inline constexpr Place nowhere = 0;

inline uint64_t transition_key(Place source, StepId step) { return (uint64_t{source} << 32) | number_of(step); }

/// Numbers states in the order in which they are first seen.
class Places {
 public:
  Places(const ModelSignature& signature, MemoryBudget& memory);

  Place of(const Word* state);
  void load(Place place, Word* state) const { store_.load(StateId{place - 1}, state); }
  uint32_t count() const { return count_; }
  /// Whether they take as much room as a test should spend on them.
  bool is_full() const { return count_ >= most_; }

 private:
  struct Recent {
    Word state = 0;
    Place place = nowhere;
  };

  Place look_up(const Word* state);

  /// Of one-word states. The store is made for batches, and slow to ask about a single state.
  std::vector<Recent> recent_;
  ThreadPool pool_{1};
  Store store_;
  Store::Writer& writer_;
  uint32_t count_ = 0;
  uint32_t most_;
};

class Atlas {
 public:
  struct Road {
    Place source;
    StepId step;
    Place target;
  };
  enum class Ending : uint8_t { Found, Exhausted, OutOfWork };
  /// The work of about half a second.
  static constexpr int64_t long_search = 20'000'000;

  Atlas(const System& system, MemoryBudget& memory, const std::atomic<bool>* stop);

  Place place_of(const Word* state) { return places_.of(state); }
  bool is_full() const;

  /// Offers transitions to `wanted`, the nearest first, until it takes one. Trying a step costs about 1 of `work`.
  /// With `novel_bits`, it goes on only from states in which some field of that width has a value that is new to this
  /// search (Lipovetzky and Geffner, 2012). That may miss a goal, but gets deep where many parts vary independently.
  Ending search(Place from, int64_t& work, const std::function<bool(const Road&)>& wanted, unsigned novel_bits = 0);
  /// The shortest way to a transition of the last search, itself included.
  std::vector<Road> route_through(const Road& last) const;
  /// From a start. Empty unless a `long_search` finds it.
  Requests shortest_run_to(Place goal);

 private:
  struct Entry {
    Range roads{1, 0};
    uint32_t last_search = 0;
    uint32_t reached_by = 0;
  };

  bool is_novel(Place place, unsigned bits);
  bool expand(Place place, int64_t& work);

  const System& system_;
  Places places_;
  BigVector<Entry> entries_;
  BigVector<Road> roads_;
  BigVector<Place> queue_;
  /// For each field and value, by a hash, the last search that saw it.
  std::vector<uint32_t> features_;
  Successors next_;
  std::vector<Word> state_;
  Place origin_ = nowhere;
  uint32_t searches_ = 0;
};

Request move_along(const Atlas::Road& road);
Requests moves_along(const std::vector<Atlas::Road>& route);

}  // namespace vervet::testing
