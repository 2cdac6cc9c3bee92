#include "search/reduced_expansion.hpp"

#include <algorithm>
#include <utility>

#include "search/batch_buffers.hpp"
#include "system/expansion.hpp"

namespace vervet {

ReducedExpansion::ReducedExpansion(const TransitionSystem& system, std::unique_ptr<StepSelector> selector,
                                   CycleProviso& proviso, bool keeps_cycles, MemoryBudget& memory)
    : system_(system),
      selector_(std::move(selector)),
      proviso_(proviso),
      keeps_cycles_(keeps_cycles),
      leads_(&memory),
      gathered_(BatchSizes(system.signature()).states * system.signature().words()),
      of_one_step_(system.signature(), BatchSizes(system.signature()).states) {}

void ReducedExpansion::expand(StateBatch states, StateId first, Successors& out, std::span<const StateId> targets,
                              const std::function<void()>& visit) {
  select_steps(states, out);
  take(chosen_, states, out, [&] {
    visit();
    for (size_t i = 0; i < out.count && !targets.empty(); ++i)
      note_successor(outlooks_[out.origins[i].source], targets[i]);
  });
  for (uint32_t source = 0; source < states.count; ++source) {
    Outlook& outlook = outlooks_[source];
    // A state whose set changes only the history would look like a deadlock.
    if (!outlook.has_other_steps || out.moved[source] == 0 ||
        (outlook.lead == CycleProviso::unknown && !targets.empty()) || (keeps_cycles_ && outlook.may_close_cycle)) {
      outlook.lead = CycleProviso::to_full_expansion;
    } else {
      outlook.has_other_steps = false;
      if (keeps_cycles_ && outlook.has_several_leads) outlook.lead = CycleProviso::unknown;
    }
    leads_.emplace_back(StateId{number_of(first) + source}, outlook.lead);
  }
  std::erase_if(rest_, [&](TransitionSource step) { return !outlooks_[step.source].has_other_steps; });
  leave_out_needless_steps(states, out);
  take(rest_, states, out, visit);
}

/// The steps of one state lie together in `rest_`.
void ReducedExpansion::leave_out_needless_steps(StateBatch states, const Successors& out) {
  std::optional<uint32_t> source;
  bool needs_all = true;
  size_t kept = 0;
  for (const TransitionSource each : rest_) {
    if (std::exchange(source, each.source) != each.source) {
      needs_all = out.moved[each.source] == 0 ||
                  !selector_->select_for_proviso(states.words + (each.source * out.words), steps_);
    }
    if (needs_all || std::ranges::binary_search(steps_, each.step)) rest_[kept++] = each;
  }
  rest_.resize(kept);
}

void ReducedExpansion::expand_rest(StateBatch states, Successors& out, const std::function<void()>& visit) {
  select_steps(states, out);
  take(rest_, states, out, visit);
}

void ReducedExpansion::select_steps(StateBatch states, const Successors& out) {
  chosen_.clear();
  rest_.clear();
  outlooks_.clear();
  for (uint32_t source = 0; source < states.count; ++source) {
    const size_t chosen = selector_->select(states.words + (source * out.words), steps_);
    for (size_t i = 0; i < steps_.size(); ++i) (i < chosen ? chosen_ : rest_).push_back({source, steps_[i]});
    outlooks_.push_back({.has_other_steps = chosen < steps_.size()});
    throw_if_set(out.stop);
  }
}

/// A state's successors come in the order of their steps, so the lead that is kept does not depend on their ids.
void ReducedExpansion::note_successor(Outlook& outlook, StateId target) const {
  const Lead lead = proviso_.lead_of(target);
  if (lead == CycleProviso::unknown) {
    outlook.may_close_cycle = true;
    return;
  }
  outlook.has_several_leads |= outlook.lead != CycleProviso::unknown && outlook.lead != lead;
  if (outlook.lead == CycleProviso::unknown || lead == CycleProviso::to_full_expansion) outlook.lead = lead;
}

void ReducedExpansion::end_round() {
  for (const auto& [state, lead] : leads_) proviso_.note(state, lead);
  leads_.clear();
}

void ReducedExpansion::take(std::vector<TransitionSource>& steps, StateBatch states, Successors& out,
                            const std::function<void()>& visit) {
  std::ranges::sort(steps, {}, [](TransitionSource each) { return (Word{number_of(each.step)} << 32) | each.source; });
  for (auto next = steps.begin(); next != steps.end(); visit()) {
    out.clear();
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
