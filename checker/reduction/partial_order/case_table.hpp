// The cases of all steps and of the watched predicates, and the relations between them from which stubborn sets are
// made (Laarman, Pater, van de Pol and Hansen, "Guard-based partial-order reduction", 2013).
#pragma once

#include <optional>
#include <vector>

#include "reduction/partial_order/path.hpp"

namespace vervet::partial_order {

using CaseId = uint32_t;

/// What a case is a case of.
struct Owner {
  enum class Kind : uint8_t {
    Step,
    // The rest are predicates, whose cases only read.
    Invariant,
    Witness,
    Trigger,
    ErrorsOnly,
    Atom,  // of a temporal formula; it has cases for both of its values
  };

  Kind kind = Kind::Step;
  /// The step, the instance of a witness, or the index of a trigger.
  uint32_t number = 0;
  uint32_t property = 0;
  bool can_fail = false;
};

class CaseTable {
 public:
  explicit CaseTable(const Slots& slots) : slots_(slots), users_(slots.size()) {}

  /// Adds all the cases of one step or instance.
  void add(const Owner& owner, std::vector<Case> cases);
  /// This must be called after the last `add`.
  void index_steps();

  const Slots& slots() const { return slots_; }
  size_t size() const { return entries_.size(); }
  /// How many conditions, reads and writes there are in all.
  size_t accesses() const { return accesses_; }
  const Case& operator[](CaseId id) const { return entries_[id].summary; }
  const Owner& owner(CaseId id) const { return entries_[id].owner; }
  Word value_of(SlotId slot, const Word* state) const { return slots_[slot].value_in(state); }
  bool holds(const SlotValues& condition, const Word* state) const {
    return condition.values.contains(value_of(condition.slot, state));
  }
  /// Appends the cases of steps that are enabled in the state.
  void find_enabled(const Word* state, std::vector<CaseId>& out) const;

  // Each of these returns nothing if it would have to look at more than `most` cases, or knows no answer.

  /// The cases that may be enabled together with this one, and may not commute with it. Any other leaves it enabled, is
  /// left enabled by it, and has the same outcome before it and after it.
  std::optional<std::vector<CaseId>> conflicts(CaseId id, size_t most) const;
  /// One of these must happen before the condition can hold, where it does not. `is_below` says whether its slot is
  /// then below all the values that it allows.
  std::optional<std::vector<CaseId>> enablers(const SlotValues& condition, bool is_below, size_t most) const;
  /// One of these must happen before the slot can have another value. They serve as enablers too.
  std::optional<std::vector<CaseId>> changers(SlotId slot, Word value, size_t most) const;

 private:
  struct Entry {
    Case summary;
    Owner owner;
    /// The cases of the same step or instance.
    Range siblings;
  };
  struct Use {
    CaseId id;
    ValueSet values;
  };
  struct Users {
    std::vector<CaseId> readers;
    std::vector<Use> writers;
    /// The cases that have a condition on a scalar slot. One on the length of a list is among the reads.
    std::vector<Use> testers;
  };
  /// For each value of a slot, the cases of steps that it lets pass.
  struct Key {
    SlotId slot;
    std::vector<std::vector<CaseId>> cases;
  };

  ValueSet allowed(CaseId id, SlotId slot) const;
  bool are_compatible(CaseId a, CaseId b) const;
  const SlotValues* key_of(const Case& summary) const;

  const Slots& slots_;
  std::vector<Entry> entries_;
  std::vector<Users> users_;
  size_t accesses_ = 0;
  std::vector<Key> keys_;
  std::vector<CaseId> without_key_;
};

}  // namespace vervet::partial_order
