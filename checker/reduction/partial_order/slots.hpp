// The state as a row of slots, which are the units that steps are said to read and write. A list has two slots, its
// head and its tail, so that taking from one end need not conflict with adding to the other.
#pragma once

#include <boost/dynamic_bitset_fwd.hpp>
#include <vector>

#include "ir/model.hpp"
#include "reduction/partial_order/value_set.hpp"

namespace vervet::partial_order {

using SlotId = uint32_t;

struct Slot {
  enum class Kind : uint8_t {
    Scalar,  // also whether an optional has a value, and whether a set has one member
    Head,    // its value is the list's length, and the next slot is the list's tail
    Tail,
    Opaque,  // nothing is known of its value
  };

  Kind kind = Kind::Opaque;
  uint64_t offset = 0;
  uint64_t bits = 0;
  /// The packed value is in the first `width` bits, and is at most `largest`.
  uint64_t width = 0;
  int64_t largest = 0;
  bool is_history = false;

  Word value_in(const Word* state) const { return get_bits(state, offset, width); }
  ValueSet values() const { return ValueSet({0, largest}); }
};

class Slots {
 public:
  explicit Slots(const ir::Model& model);

  size_t size() const { return slots_.size(); }
  const Slot& operator[](SlotId slot) const { return slots_[slot]; }
  /// The slots that have any of these bits.
  Range covering(uint64_t offset, uint64_t bits) const;
  std::vector<SlotId> covering(const boost::dynamic_bitset<>& bits) const;

 private:
  void add(const ir::Type& type, uint64_t offset);
  void add_flag(uint64_t offset) { slots_.push_back({Slot::Kind::Scalar, offset, 1, 1, 1}); }

  std::vector<Slot> slots_;
};

/// Whether the analysis follows the values of a type: a scalar's own, or an optional scalar's packed ones.
inline bool is_followed(const ir::Type& type) { return type.is_scalar() || type.is_dense_optional(); }
/// Numbers past this are not followed in slots, so that sums of a few cannot overflow.
inline constexpr ir::Interval followed_numbers{-(int64_t{1} << 40), int64_t{1} << 40};

}  // namespace vervet::partial_order
