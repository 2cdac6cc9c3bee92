// What one thread needs in order to expand a batch of stored states.
#pragma once

#include <memory>
#include <vector>

#include "search/store/store.hpp"
#include "search/symmetry.hpp"

namespace vervet {

/// How many states, and how many successors, fit in the processor's cache at a model's width.
struct BatchSizes {
  explicit BatchSizes(const ModelSignature& signature);

  uint32_t successors;
  uint32_t states;
};

class BatchBuffers {
 public:
  /// The symmetry is null where there is no reduction.
  BatchBuffers(const ModelSignature& signature, const Symmetry* symmetry, const std::atomic<bool>& stop,
               MemoryBudget& memory);

  /// The batch lasts until the next call.
  StateBatch load(const Store& store, IdRange ids);
  /// A batch of the one state, all zeros, from which starts are taken.
  StateBatch blank_state();
  /// Replaces each successor by the representative of its orbit. Throws Stopped.
  void canonicalise_successors();

  Successors successors;

 private:
  std::vector<Word> states_;
  std::unique_ptr<Canonicaliser> canonicaliser_;
};

}  // namespace vervet
