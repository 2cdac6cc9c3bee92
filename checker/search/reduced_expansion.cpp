#include "search/reduced_expansion.hpp"

#include <algorithm>
#include <bitset>

#include "search/batch_buffers.hpp"
#include "system/expansion.hpp"

namespace vervet {

void ClosedStates::add(std::span<const Range> ranges) {
  for (const Range ids : ranges) {
    if (bits_.size() < words_for(ids.end)) bits_.resize(words_for(ids.end));
    for (uint32_t id = ids.begin; id < ids.end; ++id) set_bits(bits_.data(), id, 1, 1);
  }
}

ReducedExpansion::ReducedExpansion(const TransitionSystem& system, std::unique_ptr<StepSelector> selector,
                                   const ClosedStates& closed, bool keeps_cycles)
    : system_(system),
      selector_(std::move(selector)),
      closed_(closed),
      keeps_cycles_(keeps_cycles),
      gathered_(BatchSizes(system.signature()).states * system.signature().words()),
      of_one_step_(system.signature(), BatchSizes(system.signature()).states) {}

void ReducedExpansion::expand(StateBatch states, Successors& out, std::span<const StateId> targets,
                              const std::function<void()>& visit) {
  chosen_.clear();
  rest_.clear();
  for (uint32_t source = 0; source < states.count; ++source) {
    const size_t chosen = selector_->select(states.words + (source * out.words), steps_);
    for (size_t i = 0; i < steps_.size(); ++i) (i < chosen ? chosen_ : rest_).push_back({source, steps_[i]});
    throw_if_set(out.stop);
  }
  std::bitset<max_batch> leads_to_open;
  std::bitset<max_batch> leads_to_closed;
  take(chosen_, states, out, [&] {
    visit();
    for (size_t i = 0; i < out.count; ++i)
      (closed_.contains(targets[i]) ? leads_to_closed : leads_to_open).set(out.origins[i].source);
  });
  // A state whose set changes only the history would look like a deadlock.
  std::erase_if(rest_, [&](TransitionSource step) {
    return out.moved[step.source] != 0 && leads_to_open[step.source] &&
           !(keeps_cycles_ && leads_to_closed[step.source]);
  });
  take(rest_, states, out, visit);
}

void ReducedExpansion::take(std::vector<TransitionSource>& steps, StateBatch states, Successors& out,
                            const std::function<void()>& visit) {
  std::ranges::sort(steps, {}, [](TransitionSource each) { return (Word{number_of(each.step)} << 32) | each.source; });
  for (auto next = steps.begin(); next != steps.end(); visit()) {
    out.count = 0;
    out.faults.clear();
    out.cuts.clear();
    while (next != steps.end() && out.count + states.count <= out.capacity) {
      const auto end = std::find_if(next, steps.end(), [&](TransitionSource each) { return each.step != next->step; });
      take_one_step({next, end}, states, out);
      next = end;
    }
  }
}

void ReducedExpansion::take_one_step(std::span<const TransitionSource> sources, StateBatch states, Successors& out) {
  Successors& found = of_one_step_;
  const auto count = static_cast<uint32_t>(sources.size());
  for (uint32_t i = 0; i < count; ++i) {
    std::copy_n(states.words + (sources[i].source * out.words), out.words, &gathered_[i * out.words]);
    found.moved[i] = 0;
  }
  const uint32_t step = number_of(sources[0].step);
  found.stop = out.stop;
  found.keep_self_loops = out.keep_self_loops;
  expand_all(system_, {gathered_.data(), count}, {step, step + 1}, found, [] { return true; });

  const size_t action = system_.signature().action_index(StepId{step});
  out.fired[action] += std::exchange(found.fired[action], 0);
  std::copy_n(found.state(0), found.count * out.words, out.states.data() + (out.count * out.words));
  std::copy_n(found.result(0), found.count * out.result_words, out.results.data() + (out.count * out.result_words));
  for (uint32_t i = 0; i < found.count; ++i) out.origins[out.count++] = sources[found.origins[i].source];
  for (const TransitionSource fault : found.faults) out.faults.push_back(sources[fault.source]);
  for (const Cut& cut : found.cuts) out.cuts.push_back({sources[cut.origin.source], cut.assumption});
  for (uint32_t i = 0; i < count; ++i) out.moved[sources[i].source] |= found.moved[i];
}

}  // namespace vervet
