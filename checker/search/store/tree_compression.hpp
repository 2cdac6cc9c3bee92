// One level of tree compression (Laarman, van de Pol and Weber, "Parallel recursive state compression for free",
// 2011). A step changes little of a wide state, so states have most of their parts in common. Each part of two
// words is stored once, and a state becomes the ids of its parts: a quarter of the size, and as exact as before.
#pragma once

#include <deque>

#include "search/store/encoding.hpp"
#include "search/store/part_table.hpp"

namespace vervet {

class TreeCompression final : public Encoding {
 public:
  static constexpr size_t part_words = std::tuple_size_v<StatePart>;

  /// `words` is the width of a state before it is compressed. `give_up` is for the table of parts.
  TreeCompression(size_t words, MemoryBudget& memory, const std::atomic<bool>* give_up);

  size_t bits() const override { return 32 * parts_per_state_; }
  size_t table_bytes() const override { return parts_.table_bytes(); }
  const Word* encode(size_t thread, const Word* states, size_t count) override;
  std::vector<Word> find(const Word* state) const override;
  void decode(Word* rows, size_t count) const override;
  void prepare_for(size_t threads) override;
  void set_shared(bool shared) override { parts_.set_shared(shared); }
  void make_room(ThreadPool& pool) override { parts_.make_room(pool); }
  void close() override { parts_.close(); }

 private:
  StatePart part_of(const Word* state, size_t index) const {
    return {state[2 * index], (2 * index) + 1 < words_ ? state[(2 * index) + 1] : 0};
  }

  size_t words_;
  size_t parts_per_state_;
  size_t compressed_words_;
  PartTable parts_;
  /// For each thread, the states that it has last compressed.
  std::deque<std::vector<Word>> compressed_;
};

}  // namespace vervet
