#include "reduction/partial_order/path.hpp"

#include <algorithm>
#include <ranges>

namespace vervet::partial_order {

void Case::absorb(const Case& other) {
  may_stand_still |= other.may_stand_still;
  may_fail |= other.may_fail;
  reads.insert(reads.end(), other.reads.begin(), other.reads.end());
  std::ranges::sort(reads);
  reads.erase(std::ranges::unique(reads).begin(), reads.end());

  std::vector<SlotValues> all = std::move(writes);
  all.insert(all.end(), other.writes.begin(), other.writes.end());
  std::ranges::sort(all, {}, &SlotValues::slot);
  writes.clear();
  for (const SlotValues& write : all) {
    if (writes.empty() || writes.back().slot != write.slot) writes.push_back(write);
    writes.back().values = writes.back().values.hull(write.values);
  }
}

void Case::merge(const Case& other) {
  absorb(other);
  surely_moves &= other.surely_moves;
  std::erase_if(overwrites, [&](SlotId slot) { return !std::ranges::binary_search(other.overwrites, slot); });
}

bool Path::restart() {
  sides_.resize(forks_taken_);
  while (!sides_.empty() && sides_.back()) sides_.pop_back();
  if (!sides_.empty()) sides_.back() = true;
  forks_taken_ = 0;
  end_ = End::None;
  has_hidden_fork_ = may_have_failed_ = false;
  conditions_.clear();
  reads_.clear();
  stores_.clear();
  return !sides_.empty();
}

Case Path::summary() const {
  Case accesses;
  for (const Range slots : reads_) {
    for (SlotId slot = slots.begin; slot < slots.end; ++slot) accesses.reads.push_back(slot);
  }
  // Only taking from a list can make it too short for a condition, and only adding to it can make it too long.
  for (const auto& [slot, lengths] : conditions_) {
    if (slots_[slot].kind != Slot::Kind::Head) continue;
    const ir::Interval bounds = lengths.bounds();
    const bool has_gap = lengths != ValueSet(bounds);
    if (has_gap || bounds.low > 0) accesses.reads.push_back(slot);
    if (has_gap || bounds.high < slots_[slot].largest) accesses.reads.push_back(slot + 1);
  }
  Case whole{.conditions = conditions_, .may_fail = may_have_failed_ || end_ == End::Failed};
  for (const Store& store : has_ended() ? std::span<const Store>() : stores_) {
    whole.surely_moves = whole.surely_moves || surely_changes(store.slots.begin);
    for (SlotId slot = store.slots.begin; store.is_write && slot < store.slots.end; ++slot)
      accesses.writes.push_back({slot, values_written(slot, store)});
  }
  whole.absorb(accesses);
  whole.may_stand_still = !has_ended() && !whole.surely_moves;
  for (const SlotValues& write : whole.writes) whole.overwrites.push_back(write.slot);
  return whole;
}

ValueSet Path::values_written(SlotId slot, const Store& store) const {
  const ValueSet all = slots_[slot].values();
  return store.packed && slots_[slot].kind == Slot::Kind::Scalar ? ValueSet(range_of(*store.packed)) & all : all;
}

bool Path::surely_changes(SlotId slot) const {
  if (slots_[slot].width == 0 || slots_[slot].is_history) return false;
  const Symbolic now = peek(slot, false);
  return now.origin == slot ? now.shift != 0 : !allowed(slot).overlaps(ValueSet(range_of(now)));
}

// ---- Numbers

ir::Interval Path::range_of(const Symbolic& number) const {
  if (!number.origin) return number.range;
  const ir::Interval packed = allowed(*number.origin).bounds();
  return {packed.low + number.shift, packed.high + number.shift};
}

std::optional<int64_t> Path::constant_of(const Symbolic& number) const {
  const ir::Interval range = range_of(number);
  return range.span() == 0 ? std::optional(range.low) : std::nullopt;
}

Symbolic Path::plus(Symbolic number, int64_t addend) {
  if (number.origin && followed_numbers.contains(addend) && followed_numbers.contains(number.shift)) {
    number.shift += addend;
    return number;
  }
  return Symbolic::within(ir::bound(ir::Op::Add, range_of(use(number)), {addend, addend}).value_or(ir::Interval{}));
}

Symbolic Path::use(const Symbolic& number) {
  if (const auto slot = number.origin) read({*slot, *slot + (slots_[*slot].kind == Slot::Kind::Head ? 2U : 1U)});
  return number;
}

// ---- Forks

bool Path::fork() {
  if (has_ended()) return false;
  if (forks_taken_ == sides_.size()) sides_.push_back(false);
  return sides_[forks_taken_++];
}

bool Path::hidden_fork() {
  has_hidden_fork_ |= !has_ended();
  return fork();
}

uint64_t Path::one_of(uint64_t count) {
  uint64_t first = 0;
  while (count > 1) {
    const uint64_t half = count / 2;
    const bool is_upper = fork();
    first += is_upper ? half : 0;
    count = is_upper ? count - half : half;
  }
  return first;
}

bool Path::decide(const Symbolic& number, ir::Interval wanted) {
  const ir::Interval range = range_of(number);
  if (has_ended() || wanted.low > wanted.high || !wanted.overlaps(range)) return false;
  if (wanted.contains(range)) return true;
  if (!number.origin) return hidden_fork();
  wanted = wanted.within(range);
  const ValueSet before = allowed(*number.origin);
  const ValueSet inside = before & ValueSet({wanted.low - number.shift, wanted.high - number.shift});
  if (inside.empty()) return false;
  const std::optional<ValueSet> outside = before.without(inside);
  if (!outside) return decide(number, {wanted.low, INT64_MAX}) && decide(number, {INT64_MIN, wanted.high});
  const bool is_inside = fork();
  restrict(*number.origin, is_inside ? inside : *outside);
  return is_inside;
}

Symbolic Path::pin(const Symbolic& number) {
  constexpr uint64_t few_values = 32;
  if (!number.origin || allowed(*number.origin).size() > few_values) return number;
  while (!has_ended()) {
    const int64_t least = range_of(number).low;
    if (decide(number, {least, least})) return Symbolic::constant(least);
  }
  return number;
}

ValueSet Path::allowed(SlotId slot) const {
  const auto found = std::ranges::find(conditions_, slot, &SlotValues::slot);
  return found != conditions_.end() ? found->values : slots_[slot].values();
}

void Path::restrict(SlotId slot, const ValueSet& values) {
  const auto found = std::ranges::find(conditions_, slot, &SlotValues::slot);
  (found != conditions_.end() ? *found : conditions_.emplace_back()) = {slot, values};
}

// ---- The state

Symbolic Path::peek(SlotId slot, bool before_the_step) const {
  for (const Store& store : stores_ | std::views::reverse) {
    if (!before_the_step && store.slots.contains(slot))
      return store.packed.value_or(Symbolic::within({0, slots_[slot].largest}));
  }
  return {.origin = slot};
}

bool Path::was_written(Range slots) const {
  return std::ranges::any_of(
      stores_, [&](const Store& store) { return store.slots.begin < slots.end && slots.begin < store.slots.end; });
}

void Path::read(Range slots) {
  if (!has_ended() && !slots.empty()) reads_.push_back(slots);
}

void Path::write(Range slots) {
  if (!slots.empty()) stores_.push_back({slots, std::nullopt});
}

void Path::write(SlotId slot, const Symbolic& packed) { stores_.push_back({{slot, slot + 1}, use(packed)}); }

void Path::change_length(SlotId head, int64_t change) {
  stores_.push_back({{head, head + 1}, plus(peek(head, false), change), change < 0});
  if (change > 0) write({head + 1, head + 2});
}

}  // namespace vervet::partial_order
