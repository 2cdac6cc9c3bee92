#include "search/batch_buffers.hpp"

#include <algorithm>

#include "support/budget.hpp"

namespace vervet {

BatchSizes::BatchSizes(const ModelSignature& signature) {
  constexpr size_t words_in_cache = 16384;
  const size_t words_each = signature.words() + signature.result_words;
  successors = static_cast<uint32_t>(std::clamp<size_t>(words_in_cache / words_each, 16, 2048));
  states = std::min(max_batch, successors / 4);
}

BatchBuffers::BatchBuffers(const ModelSignature& signature, const Symmetry* symmetry, const std::atomic<bool>& stop,
                           MemoryBudget& memory)
    : successors(signature, BatchSizes(signature).successors),
      states_(BatchSizes(signature).states * signature.words()),
      canonicaliser_(symmetry != nullptr ? symmetry->canonicaliser(&stop, &memory) : nullptr) {
  successors.stop = &stop;
}

StateBatch BatchBuffers::load(const Store& store, IdRange ids) {
  store.load(ids, states_.data());
  return {states_.data(), static_cast<uint32_t>(ids.size())};
}

StateBatch BatchBuffers::blank_state() {
  std::fill_n(states_.begin(), successors.words, 0);
  return {states_.data(), 1};
}

void BatchBuffers::canonicalise_successors() {
  if (canonicaliser_ == nullptr) return;
  canonicaliser_->canonicalise(successors.states.data(), successors.count);
  throw_if_set(successors.stop);
}

}  // namespace vervet
