// The shortest form for states, and the slowest, which a compact store uses. It cuts a state into parts, each as long
// as it can be while few of its values occur, and replaces each part by its rank among those values. As in the
// dictionary encoding, a part that runs out of ranks gets more bits at the very end of the encoded state.
#pragma once

#include <deque>
#include <span>

#include "search/store/encoding.hpp"
#include "search/store/part_table.hpp"

namespace vervet {

class RankEncoding final : public Encoding {
 public:
  /// Chooses the parts from a sample of states, which have `words` words, and at least two. It takes memory for a few
  /// times as many parts as there are states in the sample.
  RankEncoding(size_t words, std::span<const Word> sample, MemoryBudget& memory, const std::atomic<bool>* give_up);

  size_t bits() const override { return bits_; }
  size_t bits_wanted() const override;
  size_t table_bytes() const override;
  const Word* encode(size_t thread, const Word* states, size_t count) override;
  std::vector<Word> find(const Word* state) const override;
  void decode(Word* rows, size_t count) const override;
  void prepare_for(size_t threads) override;
  void set_shared(bool shared) override;
  void make_room(ThreadPool& pool) override;
  void close() override;

 private:
  /// Some consecutive bits of a rank, which lie in one word of an encoded state.
  struct Field {
    uint32_t first_bit;
    uint32_t width;
    size_t offset;
  };
  /// A part is the bytes that `mask` keeps of the 16 that begin at `offset`.
  struct Window {
    size_t offset = 0;
    StatePart mask{};

    StatePart part_of(const Word* state) const;
  };
  struct Column {
    Window window;
    std::unique_ptr<PartTable> ranks;
    uint32_t rank_bits = 0;
    std::vector<Field> fields;

    uint32_t bits_wanted() const;
  };
  struct Scratch {
    std::vector<uint32_t> ranks;
    std::vector<Word> encoded;
  };

  void add_bits(Column& column, uint32_t rank_bits);
  /// Returns false if a rank needs more bits than the column has.
  bool put_ranks(const Column& column, std::span<const uint32_t> ranks, Word* encoded) const;

  size_t words_;
  size_t bits_ = 0;
  std::vector<Column> columns_;
  std::deque<Scratch> scratch_;
};

}  // namespace vervet
