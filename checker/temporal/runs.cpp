#include "temporal/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "search/worker.hpp"
#include "support/text.hpp"

namespace vervet::temporal {
namespace {

/// The same endless run in fewer steps. The automaton may need rounds that the model does not.
void tighten(std::vector<Edge>& edges, size_t& loop) {
  const auto same = [&](size_t a, size_t b) {
    return edges[a].step == edges[b].step && edges[a - 1].target == edges[b - 1].target;
  };
  const size_t length = edges.size() - 1 - loop;
  for (size_t period = 1; period < length; ++period) {
    bool repeats = length % period == 0;
    for (size_t i = loop + 1; repeats && i + period < edges.size(); ++i) repeats = same(i, i + period);
    if (!repeats) continue;
    edges.resize(loop + 1 + period);
    break;
  }
  for (; length > 0 && loop > 0 && same(loop, edges.size() - 1); --loop) edges.pop_back();
}

}  // namespace

Runs::Runs(const System& explored, const Exploration& exploration, Budget& limits)
    : system(explored),
      signature(explored.signature()),
      store(*exploration.store),
      graph(*exploration.graph),
      budget(limits),
      size(store.id_end()),
      ids(store.ids()),
      is_complete(exploration.is_complete()),
      first_promise_(&limits.memory()),
      promises_(&limits.memory()) {
  if (signature.fairness.empty()) return;
  first_promise_.resize(signature.steps.end + 1);
  for (const FairnessConstraint& promise : signature.fairness) {
    for (const StepId step : promise.steps) ++first_promise_[number_of(step)];
  }
  std::partial_sum(first_promise_.begin(), first_promise_.end(), first_promise_.begin());
  promises_.resize(first_promise_.back());
  for (uint32_t promise = 0; promise < signature.fairness.size(); ++promise) {
    for (const StepId step : signature.fairness[promise].steps) promises_[--first_promise_[number_of(step)]] = promise;
  }
}

bool Runs::can_stop(StateId state) const {
  if (first_promise_.empty()) return true;
  for (const Edge edge : graph.edges(state)) {
    if (!promises(edge.step).empty()) return false;
  }
  return can_judge(state);
}

void Runs::for_each_batch(const std::function<void(uint32_t, StateBatch)>& visit) const {
  const uint32_t most = BatchSizes(signature).states;
  std::vector<Word> states(most * signature.words());
  Frontier all(ids, most);
  for (Range batch = all.take(); !batch.empty(); batch = all.take()) {
    store.load(batch, states.data());
    visit(batch.begin, {states.data(), batch.size()});
    budget.throw_if_stopped();
  }
}

std::string Runs::describe_stop(StateId state) const {
  const Edges edges = graph.edges(state);
  if (edges.empty() && !graph.is_open(state)) return "the run stops here, because no action is enabled";
  // Fairness to a step that changes nothing would not get the run any further.
  std::set<size_t> moving;
  std::set<size_t> enabled;
  for (const Edge edge : edges) (edge.target != state ? moving : enabled).insert(signature.action_index(edge.step));
  std::vector<std::string> lines;
  for (const size_t action : moving.empty() ? enabled : moving)
    lines.push_back(fmt::format("'fair {}'", signature.actions[action].name));
  if (lines.empty()) lines.emplace_back("'fair _'");
  return fmt::format("the run stops here, because nothing has to happen unless it is fair; {}{} would rule that out",
                     lines.size() > 1 ? "any of " : "", in_words(lines));
}

std::vector<std::string> Runs::starved_steps(std::span<const Edge> loop) const {
  std::set<StepId> steps;
  for (const Edge& step : loop) {
    for (const Edge edge : graph.edges(step.target)) steps.insert(edge.step);
  }
  for (const Edge& step : loop) steps.erase(step.step);
  // An action with many starved argument lists is named once, so that it does not crowd out the others.
  constexpr size_t most_listed = 4;
  std::map<size_t, std::vector<StepId>> by_action;
  for (const StepId step : steps) by_action[signature.action_index(step)].push_back(step);
  std::vector<std::string> names;
  for (const auto& [action, starved] : by_action) {
    if (starved.size() > most_listed) {
      names.push_back(
          fmt::format("{} (with {})", signature.actions[action].name, counted(starved.size(), "argument list")));
      continue;
    }
    for (const StepId step : starved) names.push_back(signature.show(step));
  }
  return names;
}

Evidence Runs::present(Run run, std::vector<std::string> notes) const {
  if (run.loop) tighten(run.edges, *run.loop);
  std::vector<StepId> steps;
  for (const Edge& edge : run.edges) steps.push_back(edge.step);
  Trace trace = Trace::replay(system, steps);
  if (!run.loop) return {std::move(trace), std::move(notes)};
  trace.close_loop(*run.loop);
  if (*run.loop == trace.length()) {
    notes.push_back(describe_stop(run.edges.back().target));
  } else if (const auto starved = starved_steps(std::span(run.edges).subspan(*run.loop + 1)); !starved.empty()) {
    constexpr size_t most_named = 50;
    notes.push_back("enabled in the loop and never taken: " + in_words(starved, most_named));
  }
  return {std::move(trace), std::move(notes)};
}

}  // namespace vervet::temporal
