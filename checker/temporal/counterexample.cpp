#include "temporal/counterexample.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "search/trace_reconstruction.hpp"
#include "support/text.hpp"
#include "system/shown_trace.hpp"

namespace vervet::temporal {
namespace {

/// Writes the same endless run in fewer steps. The automaton may have needed rounds of the loop that the model does
/// not.
void shorten_lasso(std::vector<Edge>& edges, size_t& loop) {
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

std::string why_it_may_stop(const FairKripkeStructure& kripke, StateId state) {
  const Edges edges = kripke.graph.edges(state);
  if (edges.empty() && !kripke.may_lead_further(state)) return "the run stops here, because no action is enabled";
  // Fairness to a step that changes nothing would not get the run any further.
  std::set<size_t> moving;
  std::set<size_t> enabled;
  for (const Edge edge : edges) {
    enabled.insert(kripke.signature.action_index(edge.step));
    if (edge.target != state) moving.insert(kripke.signature.action_index(edge.step));
  }
  for (const Edge cut : kripke.graph.cuts(state)) moving.insert(kripke.signature.action_index(cut.step));
  std::vector<std::string> lines;
  for (const size_t action : moving.empty() ? enabled : moving)
    lines.push_back(fmt::format("'fair {}'", kripke.signature.actions[action].name));
  if (lines.empty()) lines.emplace_back("'fair _'");
  return fmt::format("the run stops here, because nothing has to happen unless it is fair; {}{} would rule that out",
                     lines.size() > 1 ? "any of " : "", in_words(lines));
}

/// The names of the steps that are enabled somewhere in the loop and are never taken in it.
std::vector<std::string> starved_steps(const FairKripkeStructure& kripke, std::span<const Edge> loop) {
  const ModelSignature& signature = kripke.signature;
  // One call may have several steps, and the call of a step with slots differs from state to state.
  using Call = std::pair<StepId, std::string>;
  std::vector<Word> state(signature.words());
  const auto call_of = [&](StateId source, StepId step) {
    const ActionInfo& action = signature.action_of(step);
    if (!action.has_slots())
      return Call(StepId{number_of(step) - ((number_of(step) - action.steps.begin) % action.outcomes)}, "");
    kripke.store.load(source, state.data());
    return Call(StepId{action.steps.begin}, show_step(kripke.system, state.data(), step).label());
  };
  std::set<Call> starved;
  for (const Edge& taken : loop) {
    throw_if_set(&kripke.budget.grace_flag());
    for (const Edges steps : {kripke.graph.edges(taken.target), kripke.graph.cuts(taken.target)}) {
      for (const Edge edge : steps) starved.insert(call_of(taken.target, edge.step));
    }
  }
  for (size_t i = 0; i < loop.size(); ++i)
    starved.erase(call_of((i > 0 ? loop[i - 1] : loop.back()).target, loop[i].step));
  std::vector<std::string> names;
  for (const ActionInfo& action : signature.actions) {
    const auto first = starved.lower_bound({StepId{action.steps.begin}, ""});
    const auto end = starved.lower_bound({StepId{action.steps.end}, ""});
    const auto count = static_cast<size_t>(std::distance(first, end));
    // An action with many starved argument lists is named once, so that it does not crowd out the others.
    if (constexpr size_t most_listed = 4; count > most_listed) {
      names.push_back(fmt::format("{} (with {})", action.name, counted(count, "argument list")));
      continue;
    }
    for (auto call = first; call != end; ++call)
      names.push_back(call->second.empty() ? signature.show(call->first) : call->second);
  }
  return names;
}

}  // namespace

void Run::append(std::span<const ProductEdge> path) {
  for (const ProductEdge& edge : path) edges.push_back({edge.target.state, edge.step});
}

Violated counterexample(const FairKripkeStructure& kripke, Run run, std::vector<std::string> notes) {
  if (run.loop) shorten_lasso(run.edges, *run.loop);
  std::vector<StepId> steps;
  for (const Edge& edge : run.edges) steps.push_back(edge.step);
  Trace trace = replay_within(kripke.budget, kripke.system, steps);
  if (!run.loop) return {{std::move(trace), std::move(notes)}};
  trace.close_loop(*run.loop);
  if (*run.loop == trace.length()) {
    notes.push_back(why_it_may_stop(kripke, run.edges.back().target));
  } else if (const auto starved = starved_steps(kripke, std::span(run.edges).subspan(*run.loop + 1));
             !starved.empty()) {
    constexpr size_t most_named = 50;
    notes.push_back("enabled in the loop and never taken: " + in_words(starved, most_named));
  }
  return {{std::move(trace), std::move(notes)}};
}

Violated violated_by(const Budget& budget, const std::function<Violated()>& build) {
  Violated violated;
  if (const auto limit = budget.attempt([&] { violated = build(); })) violated.notes = {note_on_lost_trace(*limit)};
  return violated;
}

}  // namespace vervet::temporal
