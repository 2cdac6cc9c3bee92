#include "system/trace.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/budget.hpp"

namespace vervet {

std::vector<size_t> shown_positions(std::span<const StepId> steps, StepId elapse, std::optional<size_t> loop) {
  std::vector<size_t> positions;
  for (size_t position = 0; position < steps.size(); ++position) {
    const bool waits_on = steps[position] == elapse && position + 1 < steps.size() && steps[position + 1] == elapse;
    if (!waits_on || loop == position) positions.push_back(position);
  }
  return positions;
}

Trace Trace::replay(const TransitionSystem& system, std::span<const StepId> steps, const std::atomic<bool>* stop) {
  const ModelSignature& signature = system.signature();
  Trace trace;
  trace.elapse_ = signature.elapse();
  trace.words_ = signature.words();
  trace.result_words_ = signature.result_words;
  trace.steps_.assign(steps.begin(), steps.end());
  trace.states_.reserve(steps.size() * trace.words_);
  trace.results_.reserve(steps.size() * trace.result_words_);
  std::vector<Word> state(trace.words_);
  Successors next(signature, 1);
  next.stop = stop;
  for (size_t position = 0; position < steps.size(); ++position) {
    Range step = range_of_one(steps[position]);
    if (!(position == 0 ? signature.starts : signature.steps).contains(step.begin)) break;
    system.expand({state.data(), 1}, step, next);
    throw_if_set(stop);
    if (next.count == 1) {
      state = next.states;
      trace.states_.insert(trace.states_.end(), state.begin(), state.end());
      trace.results_.insert(trace.results_.end(), next.results.begin(), next.results.end());
    }
    if (position + 1 == steps.size()) {
      if (!next.faults.empty()) trace.fault_ = system.step_fault(state.data(), steps[position]);
      if (!next.cuts.empty()) {
        const Assumption& assumption = signature.assumptions[next.cuts[0].assumption];
        trace.fault_ = {"the step is cut by the assumption '" + assumption.name + "'", assumption.where, true};
      }
      if (next.count == 1 || trace.fault_) return trace;
    }
    if (next.count == 0) break;
  }
  throw std::logic_error("a trace does not replay: the model must behave the same every time");
}

void Trace::close_loop(size_t position) {
  if (fault_ || position > length() || !std::equal(state(position), state(position) + words_, state(length()))) {
    throw std::logic_error("a loop does not close");
  }
  loop_ = position;
}

}  // namespace vervet
