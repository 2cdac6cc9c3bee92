#include "api/intern_table.hpp"

#include <algorithm>
#include <utility>

#include "support/bits.hpp"

namespace vervet::api::detail {

InternTable::~InternTable() {
  set_budget(nullptr);
  // The values are destroyed in the order of their memory. In the order of the map, each would miss the cache.
  for (const Shard& shard : shards_) {
    for (Entry* entry = shard.newest; entry != nullptr; entry = entry->older) entry->type->destroy(entry + 1);
  }
}

std::unique_lock<std::mutex> InternTable::lock(Shard& shard) const {
  return is_shared_ ? std::unique_lock(shard.mutex) : std::unique_lock<std::mutex>();
}

void InternTable::set_budget(Budget* budget) {
  if (budget_ != nullptr) budget_->memory().release(std::exchange(charged_, 0));
  budget_ = budget;
  if (budget != nullptr) memory_limit_ = std::min(budget->limits().max_memory.value_or(SIZE_MAX), allowed_memory());
}

// What a user's value holds on the heap cannot be counted, so the process is measured every few milliseconds.
void InternTable::check_memory(size_t wanted) {
  constexpr size_t small = size_t{1} << 20;
  const auto now = std::chrono::steady_clock::now();
  if (budget_ == nullptr || (wanted < small && now < next_memory_check_.load(std::memory_order_relaxed))) return;
  const std::scoped_lock one_thread(memory_mutex_);
  const size_t room = MemoryBudget(memory_limit_).left();
  const size_t room_for_traces = std::max(small, memory_limit_ / 16);
  if (room <= wanted + room_for_traces) throw std::bad_alloc();
  MemoryBudget& memory = budget_->memory();
  if (const size_t believed = memory.left(); believed > room) {
    memory.claim(believed - room);
    charged_ += believed - room;
  }
  next_memory_check_.store(now + std::chrono::milliseconds(5), std::memory_order_relaxed);
}

Word InternTable::intern(const Type& type, const void* value, uint64_t hash) {
  if (on_intern) on_intern(type, value);
  for (Word id = mix(hash, type.size);; id = mix(id, hash) + 1) {
    Shard& shard = shard_of(id);
    const auto held = lock(shard);
    const auto found = shard.entries.find(id);
    if (found == shard.entries.end()) {
      add(shard, id, type, value);
      return id;
    }
    const Entry* entry = found->second;
    if (entry->type == &type && type.same(entry + 1, value)) return id;
    had_collision_.store(true, std::memory_order_relaxed);
  }
}

void InternTable::add(Shard& shard, Word id, const Type& type, const void* value) {
  // Reading the clock for every value would slow a large table down. The values of a small one may each be huge.
  constexpr size_t small_table = 4096;
  const size_t count = shard.entries.size();
  const bool will_grow = count == shard.entries.max_load();
  if (will_grow || count < small_table || count % 8 == 0)
    check_memory(will_grow ? 2 * shard.entries.bucket_count() * sizeof(std::pair<Word, Entry*>) : 0);
  const size_t offset = std::max(sizeof(Entry), type.alignment);
  const size_t alignment = std::max(alignof(Entry), type.alignment);
  std::byte* copy = static_cast<std::byte*>(shard.values.allocate(offset + type.size, alignment)) + offset;
  type.copy(value, copy);
  shard.newest = ::new (copy - sizeof(Entry)) Entry{&type, shard.newest};
  shard.entries.emplace(id, shard.newest);
}

const void* InternTable::value_of(Word id) {
  Shard& shard = shard_of(id);
  const auto held = lock(shard);
  return shard.entries.at(id) + 1;
}

Word intern(InternTable& table, const Type& type, const void* value, uint64_t hash) {
  return table.intern(type, value, hash);
}

UnpackedValues::UnpackedValues(const Type& type, InternTable& table, const Word* words, size_t count, size_t stride) {
  if (stride == 0) stride = words_for(type.bits);
  // The buffer holds the unpacked values, if the type is packed, and then a pointer to each value.
  const size_t size = type.is_packed() ? type.size : 0;
  const size_t alignment = std::max(type.alignment, alignof(void*));
  const size_t values_bytes = ((count * size) + alignment - 1) & -alignment;
  const size_t bytes = alignment + values_bytes + (count * sizeof(void*));
  if (bytes > inline_buffer_.size()) heap_buffer_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  std::byte* buffer = heap_buffer_ ? heap_buffer_.get() : inline_buffer_.data();
  buffer += -reinterpret_cast<uintptr_t>(buffer) & (alignment - 1);
  values_ = reinterpret_cast<const void**>(buffer + values_bytes);
  if (!type.is_packed()) {
    for (size_t i = 0; i < count; ++i) values_[i] = table.value_of(words[i * stride]);
    return;
  }
  type.unpack(words, count, stride, buffer);
  for (size_t i = 0; i < count; ++i) values_[i] = buffer + (i * size);
}

}  // namespace vervet::api::detail
