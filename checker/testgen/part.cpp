#include "testgen/part.hpp"

#include <algorithm>

#include "system/expansion.hpp"

namespace vervet::testgen {

void Part::include(std::span<const Walk> others) {
  if (!walks.empty()) walks.insert(walks.end(), others.begin(), others.end());
  if (steps.empty()) return;
  for (const Walk& walk : others) {
    for (const StepId step : walk) steps.push_back(range_of_one(step));
  }
  merge_ranges(steps);
}

PartialSystem::PartialSystem(const TransitionSystem& whole, const Part& part, MemoryBudget& memory)
    : whole_(whole), part_(part), states_(whole.signature().state_bits, memory) {
  Successors next(whole.signature(), 1);
  for (const Walk& walk : part.walks) {
    std::vector<Word> state(next.words);
    for (const StepId step : walk) {
      first_enabled(whole, state.data(), range_of_one(step), next);
      if (!next.faults.empty() || !next.cuts.empty()) break;
      if (next.count == 1) state = next.states;
      states_.intern(state.data());
    }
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
    out.clear();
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
