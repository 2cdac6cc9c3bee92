#include "reduction/partial_order/slots.hpp"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>

namespace vervet::partial_order {

using Kind = ir::Type::Kind;

Slots::Slots(const ir::Model& model) {
  for (const ir::Variable* variable : model.state) add(*variable->type, variable->offset);
  std::ranges::stable_sort(slots_, {}, &Slot::offset);
  for (Slot& slot : slots_) slot.is_history = slot.offset >= model.machine_bits;
}

void Slots::add(const ir::Type& type, uint64_t offset) {
  if (type.bits == 0) return;
  if (is_followed(type) && followed_numbers.contains(type.required()->values)) {
    slots_.push_back({Slot::Kind::Scalar, offset, type.bits, type.bits, static_cast<int64_t>(type.count) - 1});
  } else if (type.is(Kind::Record)) {
    for (size_t i = 0; i < type.parts.size(); ++i) add(*type.parts[i], offset + type.offsets[i]);
  } else if (type.is(Kind::Array)) {
    for (uint64_t i = 0; i < type.length; ++i) add(*type.element, offset + (i * type.stride()));
  } else if (type.is(Kind::Optional) && !type.is_dense_optional()) {
    add_flag(offset);
    add(*type.element, offset + 1);
  } else if (type.is(Kind::Set)) {
    for (uint64_t i = 0; i < type.bits; ++i) add_flag(offset + i);
  } else if (type.is(Kind::List)) {
    slots_.push_back({Slot::Kind::Head, offset, type.bits, type.header_bits(), static_cast<int64_t>(type.length)});
    slots_.push_back({Slot::Kind::Tail, offset, type.bits});
  } else {
    slots_.push_back({Slot::Kind::Opaque, offset, type.bits});
  }
}

Range Slots::covering(uint64_t offset, uint64_t bits) const {
  if (bits == 0) return {};
  const auto count = [&](const auto& comes_before) {
    return static_cast<SlotId>(std::ranges::partition_point(slots_, comes_before) - slots_.begin());
  };
  return {count([&](const Slot& slot) { return slot.offset + slot.bits <= offset; }),
          count([&](const Slot& slot) { return slot.offset < offset + bits; })};
}

std::vector<SlotId> Slots::covering(const boost::dynamic_bitset<>& bits) const {
  std::vector<SlotId> found;
  for (size_t bit = bits.find_first(); bit < bits.size(); bit = bits.find_next(bit)) {
    const Range slots = covering(bit, 1);
    for (SlotId slot = slots.begin; slot < slots.end; ++slot) {
      found.push_back(slot);
      bit = slots_[slot].offset + slots_[slot].bits - 1;
    }
  }
  return found;
}

}  // namespace vervet::partial_order
