// The argument lists of an action that has too many to number them all. A list is *interned*: it gets the next number
// when it is first asked for. The action has a range of steps with room for later lists, and a step whose list is not
// yet known is never enabled. So a search of such a model sees only a part of it, and can prove nothing by itself.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "support/bits.hpp"

namespace vervet {

/// Only one thread may use a table, or a system that has one.
class ArgumentTable {
 public:
  /// `sizes` has the number of values of each parameter. `capacity` is a power of two.
  ArgumentTable(std::span<const uint32_t> sizes, uint32_t capacity);
  ArgumentTable(const ArgumentTable&) = delete;
  ArgumentTable& operator=(const ArgumentTable&) = delete;

  uint32_t size() const { return size_; }
  uint32_t capacity() const { return capacity_; }
  /// Throws std::bad_alloc if the list is new and the table is full.
  uint32_t intern(std::span<const uint32_t> ranks);
  /// Gives the list the last number until the next call, so that it can be tried without being kept.
  uint32_t propose(std::span<const uint32_t> ranks);
  std::vector<uint32_t> ranks(uint32_t list) const;

  // Generated code reads the table. List `i` is in row `(i + 1) % capacity`, so the proposed list is in row 0.
  const Word* const* address_of_rows() const { return &first_row_; }
  uint64_t row_words() const { return words_for(offsets_.back()); }
  uint64_t offset(size_t parameter) const { return offsets_[parameter]; }
  uint64_t width(size_t parameter) const { return offsets_[parameter + 1] - offsets_[parameter]; }

 private:
  std::span<const Word> row(uint32_t index) const { return std::span(rows_).subspan(index * row_words(), row_words()); }
  /// The slot that has a row with these words, or else the empty one where it belongs.
  uint32_t& slot_for(std::span<const Word> words);

  std::vector<uint64_t> offsets_{0};
  uint32_t capacity_;
  uint32_t size_ = 0;
  std::vector<Word> rows_;
  const Word* first_row_ = nullptr;
  /// A hash table of rows, in which 0 is an empty slot.
  std::vector<uint32_t> slots_;
};

/// Finds argument lists for which an action's guard is true, without going through them all.
class GuardSolver {
 public:
  enum class Answer : uint8_t { Found, Impossible, Unknown };

  GuardSolver() = default;
  GuardSolver(const GuardSolver&) = delete;
  GuardSolver& operator=(const GuardSolver&) = delete;
  virtual ~GuardSolver() = default;

  /// Changes few of the ranks, and none of the `fixed` parameters, so that the guard is not false in the state. The
  /// step may still be discarded, cut or an error. If `state` is null, Impossible means impossible in every state.
  virtual Answer solve(const Word* state, std::span<const uint32_t> fixed, std::vector<uint32_t>& ranks) = 0;
  /// States with equal keys enable the same argument lists. There is no key if the state plainly enables none.
  virtual std::optional<std::vector<Word>> key_of(const Word* state) = 0;
  /// Whether every argument list is enabled in every state that has a key.
  virtual bool allows_every_list() const = 0;
};

}  // namespace vervet
