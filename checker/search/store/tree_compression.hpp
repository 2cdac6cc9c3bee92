// One level of tree compression (Laarman, van de Pol and Weber, "Parallel recursive state compression for free",
// 2011). A step changes little of a wide state, so states have most of their parts in common. Each part of two
// words is stored once, and a state becomes the ids of its parts: a quarter of the size, and as exact as before.
#pragma once

#include <array>

#include "search/store/encoding.hpp"
#include "search/store/state_table.hpp"

namespace vervet {

class TreeCompression final : public Encoding {
 public:
  static constexpr size_t part_words = 2;

  /// `words` is the width of a state before it is compressed. `give_up` is for the table of parts.
  TreeCompression(size_t words, MemoryBudget& memory, const std::atomic<bool>* give_up);

  size_t bits() const override { return 32 * parts_per_state_; }
  size_t table_bytes() const override;
  const Word* encode(size_t thread, const Word* states, size_t count) override;
  std::vector<Word> find(const Word* state) const override;
  void decode(Word* rows, size_t count) const override;
  void prepare_for(size_t threads) override;
  void set_shared(bool shared) override { parts_.set_shared(shared); }
  void make_room(ThreadPool& pool) override;
  void close() override { parts_.close(); }

 private:
  using Part = std::array<Word, part_words>;
  struct CachedPart {
    Part part{};
    uint32_t id = UINT32_MAX;
  };
  struct Scratch {
    StateTable::Writer& writer;
    std::vector<CachedPart> cache;
    std::vector<Word> compressed;
    /// The parts that the cache does not have, and the places in `compressed` where their ids belong.
    std::vector<Part> missed;
    std::vector<size_t> places;
    std::vector<StateId> ids;
  };

  Part part_of(const Word* state, size_t index) const {
    return {state[2 * index], (2 * index) + 1 < words_ ? state[(2 * index) + 1] : 0};
  }

  size_t words_;
  size_t parts_per_state_;
  size_t compressed_words_;
  StateTable parts_;
  std::deque<Scratch> scratch_;
};

}  // namespace vervet
