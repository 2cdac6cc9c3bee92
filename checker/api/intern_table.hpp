// Keeps one copy of each value that has no fixed size, and names it by a word. The word is the value's hash, so it
// does not depend on which thread came first. Values are still compared exactly: one whose hash is taken moves on to
// the next word of a fixed sequence.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <memory_resource>
#include <mutex>
#include <vervet/detail/packing.hpp>

namespace vervet::api::detail {

class InternTable {
 public:
  InternTable(bool is_shared, std::optional<size_t> max_memory);
  InternTable(const InternTable&) = delete;
  InternTable& operator=(const InternTable&) = delete;
  ~InternTable();

  /// Throws std::bad_alloc rather than add a value once the process is at its memory limit.
  Word put(const Type& type, const void* value, uint64_t hash);
  const void* get(Word name);
  /// Begins to fetch what `put` or `get` will look at first.
  void prefetch(Word name);
  static Word first_name(const Type& type, uint64_t hash) { return mix(hash, type.size); }
  /// Whether any name depends on the order in which the values came.
  bool had_collision() const { return had_collision_; }

 private:
  /// It lies just before its value.
  struct Label {
    const Type* type;
    Label* older;
  };
  struct Slot {
    Word name = 0;
    Label* label = nullptr;
  };
  struct alignas(64) Section {
    std::mutex mutex;
    std::vector<Slot> slots{8};
    size_t used = 0;
    Label* newest = nullptr;
    std::pmr::monotonic_buffer_resource values;

    Slot& find(Word name);
    void grow();
  };
  static constexpr unsigned section_bits = 6;

  Section& section_of(Word name) { return sections_[is_shared_ ? name >> (64 - section_bits) : 0]; }
  std::unique_lock<std::mutex> lock(Section& section) const;
  void check_memory(size_t wanted);

  bool is_shared_;
  size_t memory_limit_;
  std::atomic<bool> had_collision_ = false;
  std::atomic<std::chrono::steady_clock::time_point> next_memory_check_;
  std::array<Section, size_t{1} << section_bits> sections_;
};

/// Unpacked values, of either kind of type.
class UnpackedValues {
 public:
  /// Values lie `stride` words apart.
  UnpackedValues(const Type& type, InternTable& table, const Word* words, size_t count = 1, size_t stride = 0);

  UnpackedValues(const UnpackedValues&) = delete;
  UnpackedValues& operator=(const UnpackedValues&) = delete;

  const void* const* data() const { return values_; }
  const void* operator[](size_t index) const { return values_[index]; }

 private:
  /// A monkey loads one state for each step, which should not need the heap.
  std::array<std::byte, 512> near_;
  std::unique_ptr<std::byte[]> far_;
  const void** values_;
};

}  // namespace vervet::api::detail
