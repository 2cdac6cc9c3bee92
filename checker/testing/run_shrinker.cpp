#include "testing/run_shrinker.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>

namespace vervet::testing {

bool is_simpler_run(const ModelSignature& signature, const Requests& a, const Requests& b) {
  if (a.size() != b.size()) return a.size() < b.size();
  const auto [one, other] = std::ranges::mismatch(a, b);
  if (one == a.end()) return false;
  if (one->kind != other->kind || !one->has_step()) return *one < *other;
  // Only interned argument lists are not numbered in their order.
  const ActionInfo& action = signature.action_of(one->step);
  if (!action.interned || !action.steps.contains(number_of(other->step))) return *one < *other;
  return std::pair(argument_ranks(action, one->step), one->step) <
         std::pair(argument_ranks(action, other->step), other->step);
}

RunShrinker::RunShrinker(const TransitionSystem& system, FailingRun& best, Budget& budget, Effort most,
                         int64_t search_work)
    : Shrinker(best, budget, most),
      system_(system),
      signature_(system.signature()),
      budget_(budget),
      most_seconds_(most.seconds),
      search_work_(search_work),
      model_(system, &budget.grace_flag()) {}

bool RunShrinker::try_shortest_runs() {
  bool found = false;
  run_stage([&] { found = take_shortcut(); });
  return found;
}

void RunShrinker::shrink_run() {
  run_stage([&] {
    take_shortcut();
    minimise();
    if (try_nearer_transitions()) minimise();
  });
}

/// Tries the model's shortest way to the failing state or to one shortly before it, and then the rest of the run.
bool RunShrinker::take_shortcut() {
  const std::vector<NodeId> nodes = nodes_along_run();
  // A failure at the close belongs to no state.
  const size_t least_rest = best().run.back().kind == Request::Kind::Close ? 1 : 0;
  for (size_t rest = least_rest; rest < nodes.size(); rest = rest < 4 ? rest + 1 : rest * 2) {
    const size_t cut = nodes.size() - rest;
    Requests candidate = graph().shortest_run_to(nodes[cut - 1], search_work_);
    if (candidate.empty() && rest >= 2) return false;
    if (candidate.empty()) continue;
    candidate.insert(candidate.end(), best().run.begin() + static_cast<ptrdiff_t>(cut), best().run.end());
    if (try_run(candidate)) return true;
  }
  return false;
}

/// Removes what lies between the first and the last visit to a state.
bool RunShrinker::remove_loops() {
  bool improved = false;
  for (size_t begin = 0; begin + 2 < best().run.size();) {
    const std::vector<NodeId> nodes = nodes_along_run();
    std::map<NodeId, size_t> last_visit;
    for (size_t i = 0; i + 1 < nodes.size(); ++i) last_visit[nodes[i]] = i;
    const size_t most_misses = std::min<size_t>(32, affordable_misses());
    for (size_t misses = 0; begin + 2 < nodes.size(); ++begin) {
      const size_t end = last_visit[nodes[begin]];
      if (end <= begin) continue;
      if (try_without(begin + 1, end + 1)) break;
      if (++misses == most_misses) return improved;
    }
    improved |= best().run.size() < nodes.size();
  }
  return improved;
}

bool RunShrinker::simplify_arguments(size_t position) {
  bool improved = false;
  for (size_t index = 0; index < parameters_at(position).size(); ++index) improved |= lower_argument(position, index);
  return improved;
}

/// Tries the first few values, and then halves its way up to the present one.
bool RunShrinker::lower_argument(size_t position, size_t index) {
  constexpr uint32_t few = 4;
  const Requests& run = best().run;
  const Request original = run[position];
  const Parameter& parameter = parameters_at(position)[index];
  const size_t length = run.size();
  uint32_t fails = ranks_of(original)[index];
  for (uint32_t passes_below = 0; !parameter.observed && passes_below < fails && run.size() == length;) {
    const uint32_t rank = passes_below < few ? passes_below : (passes_below + fails) / 2;
    Requests alone = run;
    alone[position] = with_rank(alone[position], index, rank);
    if (try_run(swapped_everywhere(parameter, fails, rank)) || try_run(alone)) {
      fails = rank;
    } else {
      passes_below = rank + 1;
    }
  }
  return run.size() != length || run[position] != original;
}

/// Steps that must agree on a value, as on a key, can only change it together.
Requests RunShrinker::swapped_everywhere(const Parameter& like, uint32_t one, uint32_t other) const {
  Requests run = best().run;
  for (size_t position = 0; position < run.size(); ++position) {
    const std::span<const Parameter> parameters = parameters_at(position);
    if (parameters.empty()) continue;
    std::vector<uint32_t> ranks = ranks_of(run[position]);
    bool has_changed = false;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if ((ranks[i] != one && ranks[i] != other) || parameters[i].size != like.size || parameters[i].is_slot) continue;
      if (parameters[i].value(one) != like.value(one)) continue;
      ranks[i] = one + other - ranks[i];
      has_changed = true;
    }
    if (has_changed) run[position].step = step_with(signature_.action_of(run[position].step), ranks);
  }
  return run;
}

/// Tries the shortest way to each transition of the failing action that is nearer than the failure. This seldom has
/// anything left to find, so it gets little time.
bool RunShrinker::try_nearer_transitions() {
  const Requests& run = best().run;
  const auto last_step = std::find_if(run.rbegin(), run.rend(), std::mem_fn(&Request::has_step));
  const Range steps = signature_.action_of(last_step->step).steps;
  const Requests ending(last_step.base(), run.end());
  const uint64_t most_spent = spent() + 30'000;
  const double deadline = budget_.seconds() + (most_seconds_ / 12);
  bool found = false;
  int64_t work = search_work_;
  graph().search(root_node, work, [&](const LazyStateGraph::Edge& edge) {
    if (!steps.contains(number_of(edge.step))) return false;
    Requests candidate = requests_along(graph().route_through(edge));
    candidate.insert(candidate.end(), ending.begin(), ending.end());
    if (candidate.size() >= run.size() || spent() > most_spent || budget_.seconds() > deadline) return true;
    found = try_run(candidate);
    return found;
  });
  return found;
}

bool RunShrinker::try_run(const Requests& candidate) {
  // What a run that is never closed leaves behind would be blamed on the next.
  const Request last = best().run.back();
  if (last.kind == Request::Kind::Close && best().mismatch.cause == Mismatch::Cause::Crash && candidate.back() != last)
    return false;
  // A step that only the model takes costs much less than one that is sent.
  spend(candidate.size() / 16);
  Requests run;
  size_t hash = 0;
  for (Request request : candidate) {
    if (!mend(model_, request) || model_.apply(request) == Outcome::Fault) {
      if (run.empty()) return false;
      continue;
    }
    run.push_back(request);
    boost::hash_combine(hash, (uint64_t{number_of(request.step)} << 8) | static_cast<uint8_t>(request.kind));
  }
  return is_simpler_run(signature_, run, best().run) && tried_.insert(hash).second && fails_alike(run);
}

/// The state after each request.
std::vector<NodeId> RunShrinker::nodes_along_run() {
  spend(best().run.size() / 16);
  std::vector<NodeId> nodes;
  for (const Request request : best().run) {
    model_.apply(request);
    nodes.push_back(graph().node_of(model_.state().data()));
  }
  return nodes;
}

std::span<const Parameter> RunShrinker::parameters_at(size_t position) const {
  if (position >= best().run.size() || !best().run[position].has_step()) return {};
  return signature_.action_of(best().run[position].step).parameters;
}

std::vector<uint32_t> RunShrinker::ranks_of(Request request) const {
  return argument_ranks(signature_.action_of(request.step), request.step);
}

Request RunShrinker::with_rank(Request request, size_t index, uint32_t rank) const {
  std::vector<uint32_t> ranks = ranks_of(request);
  ranks[index] = rank;
  return {request.kind, step_with(signature_.action_of(request.step), ranks)};
}

LazyStateGraph& RunShrinker::graph() {
  return graph_ ? *graph_ : graph_.emplace(system_, budget_.memory(), budget_.grace_flag());
}

}  // namespace vervet::testing
