#include "api/intern_table.hpp"

#include "support/bits.hpp"
#include "support/memory.hpp"

namespace vervet::api::detail {

InternTable::InternTable(bool is_shared, std::optional<size_t> max_memory)
    : is_shared_(is_shared), memory_limit_(std::min(max_memory.value_or(SIZE_MAX), allowed_memory())) {}

InternTable::~InternTable() {
  // In the order of the table, each value and what it holds on the heap would miss the cache.
  for (const Section& section : sections_) {
    for (Label* label = section.newest; label != nullptr; label = label->older) label->type->destroy(label + 1);
  }
}

InternTable::Slot& InternTable::Section::find(Word name) {
  size_t index = name & (slots.size() - 1);
  while (slots[index].label != nullptr && slots[index].name != name) index = (index + 1) & (slots.size() - 1);
  return slots[index];
}

void InternTable::Section::grow() {
  for (const Slot& slot : std::exchange(slots, std::vector<Slot>(2 * slots.size()))) {
    if (slot.label != nullptr) find(slot.name) = slot;
  }
}

std::unique_lock<std::mutex> InternTable::lock(Section& section) const {
  return is_shared_ ? std::unique_lock(section.mutex) : std::unique_lock<std::mutex>();
}

/// What a user's value holds on the heap cannot be counted, so the kernel is asked now and then.
void InternTable::check_memory(size_t wanted) {
  constexpr size_t least = size_t{1} << 20;
  const auto now = std::chrono::steady_clock::now();
  if (wanted < least && now < next_memory_check_.load(std::memory_order_relaxed)) return;
  // The search's own tables grow beside the table, and believe that they have all the room.
  if (MemoryBudget(memory_limit_ - (memory_limit_ / 8)).left() <= std::max(wanted, least)) throw std::bad_alloc();
  next_memory_check_.store(now + std::chrono::milliseconds(5), std::memory_order_relaxed);
}

Word InternTable::put(const Type& type, const void* value, uint64_t hash) {
  for (Word name = first_name(type, hash);; name = mix(name, hash) + 1) {
    Section& section = section_of(name);
    const auto held = lock(section);
    if (const Slot& slot = section.find(name); slot.label != nullptr) {
      if (slot.label->type == &type && type.same(slot.label + 1, value)) return name;
      had_collision_.store(true, std::memory_order_relaxed);
      continue;
    }
    const bool is_crowded = 4 * (section.used + 1) > 3 * section.slots.size();
    if (is_crowded || section.used % 8 == 7) check_memory(is_crowded ? 2 * section.slots.size() * sizeof(Slot) : 0);
    if (is_crowded) section.grow();
    const size_t lead = std::max(sizeof(Label), type.alignment);
    const size_t alignment = std::max(alignof(Label), type.alignment);
    std::byte* copy = static_cast<std::byte*>(section.values.allocate(lead + type.size, alignment)) + lead;
    type.copy(value, copy);
    section.newest = ::new (copy - sizeof(Label)) Label{&type, section.newest};
    section.find(name) = {name, section.newest};
    ++section.used;
    return name;
  }
}

const void* InternTable::get(Word name) {
  Section& section = section_of(name);
  const auto held = lock(section);
  return section.find(name).label + 1;
}

void InternTable::prefetch(Word name) {
  // Another thread might be growing the table.
  if (!is_shared_) __builtin_prefetch(&sections_[0].slots[name & (sections_[0].slots.size() - 1)]);
}

void prefetch(InternTable& table, const Type& type, uint64_t hash) {
  table.prefetch(InternTable::first_name(type, hash));
}

Word intern(InternTable& table, const Type& type, const void* value, uint64_t hash) {
  return table.put(type, value, hash);
}

UnpackedValues::UnpackedValues(const Type& type, InternTable& table, const Word* words, size_t count, size_t stride) {
  if (stride == 0) stride = words_for(type.bits);
  const size_t size = type.unpack != nullptr ? type.size : 0;
  const size_t alignment = std::max(type.alignment, alignof(void*));
  const size_t values_bytes = ((count * size) + alignment - 1) & -alignment;
  const size_t bytes = alignment + values_bytes + (count * sizeof(void*));
  if (bytes > near_.size()) far_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  std::byte* room = far_ ? far_.get() : near_.data();
  room += -reinterpret_cast<uintptr_t>(room) & (alignment - 1);
  values_ = reinterpret_cast<const void**>(room + values_bytes);
  if (type.unpack == nullptr) {
    for (size_t i = 0; i < count; ++i) table.prefetch(words[i * stride]);
    for (size_t i = 0; i < count; ++i) values_[i] = table.get(words[i * stride]);
    return;
  }
  type.unpack(words, count, stride, room);
  for (size_t i = 0; i < count; ++i) values_[i] = room + (i * size);
}

}  // namespace vervet::api::detail
