// One path through the code of a step or a predicate, in a state of which nothing is known at first. A comparison of a
// slot with a constant forks the path, and each side remembers what the slot must have held (symbolic execution; King,
// 1976). Any other comparison forks it too, but leaves only a read of the slots that it depends on.
#pragma once

#include <optional>
#include <vector>

#include "reduction/partial_order/slots.hpp"

namespace vervet::partial_order {

/// As a condition, the slot has one of these values. As a write, it gets one of them or keeps its own.
struct SlotValues {
  SlotId slot = 0;
  ValueSet values;

  auto operator<=>(const SlotValues&) const = default;
};

/// What some paths have in common. Take any two states that meet the conditions and agree on `reads`. If the code takes
/// one of these paths in the first, it does so in the second, with the same outcome and the same new values.
struct Case {
  /// These are in the order in which the code tests them.
  std::vector<SlotValues> conditions;
  /// These two are in the order of their slots.
  std::vector<SlotId> reads;
  std::vector<SlotValues> writes;
  /// Whether the conditions show that the step changes the state, unless it is an error.
  bool surely_moves = false;
  /// Whether the step may run through, and change nothing but the history.
  bool may_stand_still = false;
  /// Whether it may be an error, or be cut.
  bool may_fail = false;
  /// The slots that every one of the paths writes, in order.
  std::vector<SlotId> overwrites;

  /// Adds the reads and writes of another case, and what it may do.
  void absorb(const Case& other);
  /// Adds the paths of a case that has the same conditions.
  void merge(const Case& other);
};

/// A number that the code has worked out.
struct Symbolic {
  /// If this is set, the number is `shift` more than what that slot held before the step.
  std::optional<SlotId> origin;
  int64_t shift = 0;
  /// Otherwise it lies in here.
  ir::Interval range;

  static Symbolic within(ir::Interval bounds) { return {.range = bounds}; }
  static Symbolic constant(int64_t number) { return within({number, number}); }
};

class Path {
 public:
  enum class End : uint8_t {
    None,      // it is still running, or ran through
    Disabled,  // the guard is false, or the step is discarded
    Failed,    // an error or a cut, which changes nothing
    Unknown,   // the rest of the code was not followed
  };

  explicit Path(const Slots& slots) : slots_(slots) {}

  /// Goes on to the next way through the forks so far. Returns false if there is none.
  bool restart();
  /// What the path has tested, read and, if it ran through, written.
  Case summary() const;

  End end() const { return end_; }
  bool has_ended() const { return end_ != End::None; }
  void end_as(End how) { end_ = has_ended() ? end_ : how; }
  size_t forks() const { return forks_taken_; }
  /// Whether it forked on something that its conditions do not show.
  bool has_hidden_fork() const { return has_hidden_fork_; }
  /// Whether the code may have been an error at some point that the path went past.
  bool may_have_failed() const { return may_have_failed_; }
  void may_fail() { may_have_failed_ |= !has_ended(); }

  ir::Interval range_of(const Symbolic& number) const;
  std::optional<int64_t> constant_of(const Symbolic& number) const;
  /// The sum must not overflow.
  Symbolic plus(Symbolic number, int64_t addend);
  /// Says that the outcome may depend on the number in ways that the conditions do not show.
  Symbolic use(const Symbolic& number);
  bool hidden_fork();
  /// Forks into a path for each number below `count`, whatever the state is.
  uint64_t one_of(uint64_t count);
  /// Whether the number is one of `wanted`. The path forks if it may be either.
  bool decide(const Symbolic& number, ir::Interval wanted);
  /// If the number comes from a slot that has few values, forks until it is a constant.
  Symbolic pin(const Symbolic& number);

  /// The packed value of a Scalar or Head slot. It does not count as read until it is used.
  Symbolic peek(SlotId slot, bool before_the_step) const;
  bool was_written(Range slots) const;
  void read(Range slots);
  /// Gives the slots unknown values.
  void write(Range slots);
  void write(SlotId slot, const Symbolic& packed);
  /// Adds an element to the tail of a list, or takes one from its head.
  void change_length(SlotId head, int64_t change);

 private:
  struct Store {
    Range slots;
    /// Empty where it is unknown. For the tail of a list, the length is in a store that does not count as a write.
    std::optional<Symbolic> packed;
    bool is_write = true;
  };

  bool fork();
  ValueSet allowed(SlotId slot) const;
  void restrict(SlotId slot, const ValueSet& values);
  ValueSet values_written(SlotId slot, const Store& store) const;
  bool surely_changes(SlotId slot) const;

  const Slots& slots_;
  /// The side that is taken at each fork. False comes first.
  std::vector<bool> sides_;
  size_t forks_taken_ = 0;
  End end_ = End::None;
  bool has_hidden_fork_ = false;
  bool may_have_failed_ = false;
  std::vector<SlotValues> conditions_;
  std::vector<Range> reads_;
  std::vector<Store> stores_;
};

}  // namespace vervet::partial_order
