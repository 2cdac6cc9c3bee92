// Of all the values that a state's bits could have, few ever occur. This encoding cuts a state into columns of 16 bits.
// It replaces the value in each column (a "digit") by its rank among the digits seen there, in as few bits as the ranks
// need. A column that runs out of ranks gets one more bit at the very end of the encoded state, so the states that were
// encoded before stay as they are, and so do their hashes.
#pragma once

#include <atomic>
#include <bitset>
#include <deque>
#include <mutex>

#include "search/store/encoding.hpp"
#include "support/memory.hpp"

namespace vervet {

class DictionaryEncoding final : public Encoding {
 public:
  /// Every digit costs a look-up, so wider states go through tree compression first.
  static constexpr size_t most_words = 16;

  /// The bytes that its tables take from the budget, for each word of an encoded state. Few of their pages are ever
  /// touched.
  static size_t reserved_bytes(size_t words);

  /// `words` is the width of a state before it is encoded.
  DictionaryEncoding(size_t words, MemoryBudget& memory);

  size_t bits() const override { return bits_; }
  size_t bits_wanted() const override;
  bool is_outgrown() const override;
  const Word* encode(size_t thread, const Word* states, size_t count) override;
  std::vector<Word> find(const Word* state) const override;
  void decode(Word* rows, size_t count) const override;
  void prepare_for(size_t threads) override { encoded_.resize(std::max(encoded_.size(), threads)); }
  void set_shared(bool /*shared*/) override {}
  void make_room(ThreadPool& pool) override;
  void close() override { masks_.clear(); }

 private:
  using Digit = uint16_t;
  /// The complement of what a digit adds to one word of an encoded state, so that 0 can mean a digit not yet seen.
  using Mask = std::atomic<Word>;

  struct Column {
    /// The digit of each rank. Its size is the number of ranks that the column's bits can hold.
    std::vector<Digit> digits{0};
    size_t seen = 0;
    /// The pages of its masks that have been written to.
    std::bitset<128> pages;
    /// Where the bits of a rank lie in an encoded state.
    std::vector<uint32_t> places;
    /// Whether a digit has come for which there was no rank left.
    bool needs_bit = false;
  };

  Mask& mask(size_t part, size_t column, Digit digit) const;
  bool knows(size_t column, Digit digit) const { return mask(0, column, digit).load(std::memory_order_relaxed) != 0; }
  void set_masks(size_t column, size_t rank);
  /// Encodes the states. A new digit gives a word of all ones, and it returns false if it wrote such a word.
  bool look_up(const Word* states, size_t count, Word* encoded) const;
  /// Returns whether every new digit got a rank.
  bool learn(const Word* state);
  void add_bit(size_t column);

  size_t words_;
  MemoryBudget& memory_;
  size_t bits_ = 0;
  std::vector<Column> columns_;
  /// For each word of an encoded state, a Mask for each digit of each column.
  std::vector<Pages> masks_;
  /// For decoding: the bits that each value of each encoded byte adds to the ranks of each word of the state.
  std::vector<Word> ranks_;
  std::deque<std::vector<Word>> encoded_;
  std::mutex learning_;
  std::atomic<bool> needs_room_ = true;
};

}  // namespace vervet
