// Interns the values that have no fixed size: it keeps one copy of each, and gives it an id of one word. The id is the
// value's hash, so it does not depend on which thread came first. Values are still compared exactly: one whose hash is
// taken by another moves on to the next id of a fixed sequence.
#pragma once

#include <array>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <chrono>
#include <functional>
#include <memory_resource>
#include <mutex>
#include <vervet/detail/packing.hpp>

#include "support/budget.hpp"

namespace vervet::api::detail {

class InternTable {
 public:
  /// Several threads may call the table at once only if it `is_shared`.
  explicit InternTable(bool is_shared) : is_shared_(is_shared) {}
  InternTable(const InternTable&) = delete;
  InternTable& operator=(const InternTable&) = delete;
  ~InternTable();

  /// Throws std::bad_alloc rather than add a value at the memory limit.
  Word intern(const Type& type, const void* value, uint64_t hash);
  const void* value_of(Word id);
  /// Whether any id depends on the order in which the values came.
  bool had_collision() const { return had_collision_; }

  /// The table's growth is charged to this budget from now on, or to none if it is null.
  void set_budget(Budget* budget);
  /// Charges the budget with what the process has taken unnoticed. Throws std::bad_alloc unless `wanted` more bytes
  /// fit.
  void check_memory(size_t wanted = 0);

  /// If this is set, it sees each value before that is merged with an equal one.
  std::function<void(const Type& type, const void* value)> on_intern;

 private:
  /// An entry lies just before its value.
  struct Entry {
    const Type* type;
    Entry* older;
  };
  struct IdAsHash {
    using is_avalanching = void;
    size_t operator()(Word id) const { return id; }
  };
  struct alignas(64) Shard {
    std::mutex mutex;
    boost::unordered_flat_map<Word, Entry*, IdAsHash> entries;
    Entry* newest = nullptr;
    std::pmr::monotonic_buffer_resource values;
  };
  static constexpr size_t shard_count = 64;

  /// The map uses the lowest and the highest bits of a hash, so the shard is chosen by bits from the middle.
  Shard& shard_of(Word id) { return shards_[is_shared_ ? (id >> 16) % shard_count : 0]; }
  std::unique_lock<std::mutex> lock(Shard& shard) const;
  void add(Shard& shard, Word id, const Type& type, const void* value);

  bool is_shared_;
  Budget* budget_ = nullptr;
  size_t memory_limit_ = 0;
  size_t charged_ = 0;
  std::atomic<bool> had_collision_ = false;
  std::mutex memory_mutex_;
  std::atomic<std::chrono::steady_clock::time_point> next_memory_check_;
  std::array<Shard, shard_count> shards_;
};

/// Pointers to the C++ objects that some packed values or ids stand for.
class UnpackedValues {
 public:
  /// The values lie `stride` words apart, or side by side if that is 0.
  UnpackedValues(const Type& type, InternTable& table, const Word* words, size_t count = 1, size_t stride = 0);

  UnpackedValues(const UnpackedValues&) = delete;
  UnpackedValues& operator=(const UnpackedValues&) = delete;

  const void* const* data() const { return values_; }
  const void* operator[](size_t index) const { return values_[index]; }

 private:
  /// A monkey unpacks one state for each step, which should not need the heap.
  std::array<std::byte, 512> inline_buffer_;
  std::unique_ptr<std::byte[]> heap_buffer_;
  const void** values_;
};

}  // namespace vervet::api::detail
