#include "search/graph.hpp"

#include <algorithm>
#include <utility>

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
  const size_t headers = batch.size() + std::min<size_t>(batch.size(), cuts_.size());
  const size_t bytes = (headers * sizeof(uint32_t)) + ((pending_.size() + cuts_.size()) * stride) + sizeof(Word);
  if (blocks_.empty() || used_ + bytes > blocks_.back().size()) {
    constexpr size_t largest_block = size_t{8} << 20;
    const size_t usual = blocks_.empty() ? size_t{64} << 10 : std::min(largest_block, blocks_.back().size() * 2);
    blocks_.emplace_back(graph_.memory_, std::max(bytes, usual));
    used_ = 0;
  }
  // A counting sort, from the order of steps to that of states.
  std::array<uint32_t, max_batch> counts;
  std::array<uint32_t, max_batch> cut_counts;
  std::array<uint8_t*, max_batch> next;
  std::array<uint8_t*, max_batch> next_cut;
  std::fill_n(counts.begin(), batch.size(), 0);
  std::fill_n(cut_counts.begin(), batch.size(), 0);
  for (const Pending& edge : pending_) ++counts[edge.origin.source];
  for (const TransitionSource cut : cuts_) ++cut_counts[cut.source];
  const auto add_list = [&](uint32_t count, uint32_t own_flags) {
    uint8_t* list = blocks_.back().as<uint8_t>() + used_;
    const uint32_t header = count | own_flags;
    std::memcpy(list, &header, sizeof header);
    used_ += sizeof header + (count * stride);
    return list + sizeof header;
  };
  for (uint32_t i = 0; i < batch.size(); ++i) {
    next[i] = add_list(counts[i], (had_fault[i] != 0 ? open_flag : 0) | (cut_counts[i] > 0 ? cuts_flag : 0));
    graph_.lists_.as<uint8_t*>()[batch.begin + i] = next[i] - sizeof(uint32_t);
    if (cut_counts[i] > 0) next_cut[i] = add_list(cut_counts[i], 0);
  }
  const auto append = [stride](uint8_t*& end, StateId target, StepId step) {
    uint8_t* place = std::exchange(end, end + stride);
    const Word packed = number_of(target) | (Word{number_of(step)} << 32);
    const auto tail = static_cast<uint32_t>(packed >> (8 * (stride - 4)));
    std::memcpy(place, &target, sizeof target);
    std::memcpy(place + stride - 4, &tail, sizeof tail);
  };
  for (const Pending& edge : pending_) append(next[edge.origin.source], edge.target, edge.origin.step);
  for (const TransitionSource cut : cuts_) append(next_cut[cut.source], {}, cut.step);
  pending_.clear();
  cuts_.clear();
}

}  // namespace vervet
