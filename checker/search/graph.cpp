#include "search/graph.hpp"

#include <algorithm>

namespace vervet {

Graph::Graph(const ModelSignature& signature, MemoryBudget& memory)
    : starts(&memory),
      memory_(memory),
      stride_(static_cast<uint32_t>(sizeof(StateId) + ((bits_for(signature.steps.end | 1) + 7) / 8))),
      lists_(memory) {}

void Graph::Writer::add(const Successors& successors, const StateId* targets) {
  const size_t before = pending_.size();
  pending_.resize(before + successors.count);
  for (size_t i = 0; i < successors.count; ++i) pending_[before + i] = {successors.origins[i], targets[i]};
}

void Graph::Writer::finish(Range batch, const uint8_t* had_fault) {
  const size_t stride = graph_.stride_;
  // The last edge is read as a whole word.
  const size_t bytes = (batch.size() * sizeof(uint32_t)) + (pending_.size() * stride) + sizeof(Word);
  if (blocks_.empty() || used_ + bytes > blocks_.back().size()) {
    constexpr size_t largest_block = size_t{8} << 20;
    const size_t usual = blocks_.empty() ? size_t{64} << 10 : std::min(largest_block, blocks_.back().size() * 2);
    blocks_.emplace_back(graph_.memory_, std::max(bytes, usual));
    used_ = 0;
  }
  // A counting sort, from the order of steps to that of states.
  std::array<uint32_t, max_batch> counts;
  std::array<uint8_t*, max_batch> next;
  std::fill_n(counts.begin(), batch.size(), 0);
  for (const Pending& edge : pending_) ++counts[edge.origin.source];
  for (uint32_t i = 0; i < batch.size(); ++i) {
    uint8_t* list = blocks_.back().as<uint8_t>() + used_;
    const uint32_t header = counts[i] | (had_fault[i] != 0 ? open_flag : 0);
    std::memcpy(list, &header, sizeof header);
    graph_.lists_.as<uint8_t*>()[batch.begin + i] = list;
    next[i] = list + sizeof header;
    used_ += sizeof header + (counts[i] * stride);
  }
  for (const Pending& edge : pending_) {
    uint8_t* place = next[edge.origin.source];
    next[edge.origin.source] += stride;
    const Word packed = number_of(edge.target) | (Word{number_of(edge.origin.step)} << 32);
    const auto tail = static_cast<uint32_t>(packed >> (8 * (stride - 4)));
    std::memcpy(place, &edge.target, sizeof edge.target);
    std::memcpy(place + stride - 4, &tail, sizeof tail);
  }
  pending_.clear();
}

}  // namespace vervet
