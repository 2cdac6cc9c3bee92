#include "testgen/part.hpp"

#include <algorithm>

#include "system/trace.hpp"

namespace vervet::testgen {

PartialSystem::PartialSystem(const TransitionSystem& whole, const Part& part, MemoryBudget& memory)
    : whole_(whole), part_(part), states_(whole.signature().state_bits, memory) {
  for (const Walk& walk : part.walks) {
    const Trace trace = Trace::replay(whole, walk);
    for (size_t position = 0; position < walk.size() && trace.has_state(position); ++position)
      states_.intern(trace.state(position));
  }
}

void PartialSystem::expand(StateBatch states, Range& steps, Successors& out) const {
  Range tried = steps;
  if (!part_.steps.empty()) {
    const auto next = std::ranges::upper_bound(part_.steps, steps.begin, {}, &Range::end);
    const Range own = next != part_.steps.end() ? *next : Range{steps.end, steps.end};
    tried = {std::clamp(own.begin, steps.begin, steps.end), std::min(own.end, steps.end)};
  }
  if (tried.empty()) {
    out.count = 0;
    out.faults.clear();
    out.cuts.clear();
  } else {
    whole_.expand(states, tried, out);
  }
  steps.begin = tried.begin;
  if (!part_.walks.empty()) drop_other_states(out);
}

void PartialSystem::drop_other_states(Successors& out) const {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < out.count; ++index) {
    if (!states_.find(out.state(index))) continue;
    if (kept < index) {
      std::copy_n(out.state(index), out.words, out.states.data() + (kept * out.words));
      std::copy_n(out.result(index), out.result_words, out.results.data() + (kept * out.result_words));
      out.origins[kept] = out.origins[index];
    }
    ++kept;
  }
  out.count = kept;
}

}  // namespace vervet::testgen
