#include "testgen/coverage_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "support/text.hpp"
#include "system/expansion.hpp"
#include "testgen/part.hpp"

namespace vervet::testgen {
namespace {

/// What a graph and its labels take, with room for vectors that grow.
constexpr size_t bytes_per_edge = 40;
constexpr size_t bytes_per_node = 32;
constexpr uint64_t most_edges = uint64_t{1} << 29;

}  // namespace

CoverageModel::CoverageModel(const System& model, Options wanted, Budget& limits)
    : system(model),
      options(std::move(wanted)),
      budget(limits),
      declared(options.mutants ? declared_goals(model.signature(), *options.mutants)
                               : declared_goals(model.signature(), options.cover)) {
  graph.restart_cost = options.restart_cost;
  graph.max_length = options.max_length.value_or(none);
  explore_states();
  if (error) {
    graph.close_node();
    return;
  }
  copy_graph();
  inspect_open_states();
  if (options.part && options.part->why_incomplete) {
    cut_short = *options.part->why_incomplete + (cut_short ? "; " + *cut_short : "");
    steps_to_hidden = 0;
  }
  // The part for `pairwise` says itself what the lists that were not interned may hide.
  if (const ActionInfo* action = system.signature().interned_action(); action && options.cover != Cover::Pairwise) {
    cut_short =
        fmt::format("only some argument lists of {} were tried", action->name) + (cut_short ? "; " + *cut_short : "");
    steps_to_hidden = 0;
  }
  explored_.graph.reset();
  budget.report_activity("planning");
  label_edges();
  nearest = graph.nearest_edges();
}

void CoverageModel::reserve_memory(uint64_t nodes, uint64_t edges) {
  if (edges > most_edges) {
    throw InputError(fmt::format("this cover has {} to plan over, and the limit is {}", counted(edges, "transition"),
                                 with_commas(most_edges)));
  }
  reservations_.emplace_back(budget, (nodes * bytes_per_node) + (edges * bytes_per_edge));
}

void CoverageModel::explore_states() {
  const auto on_finding = [&](Finding finding) { error = Violated{{std::move(finding.trace)}}; };
  const SearchOptions search{.keep_graph = true, .fail_fast = true, .on_finding = on_finding};
  if (options.part) {
    Part part = *options.part;
    if (options.kept) part.include(*options.kept);
    explored_ = explore(PartialSystem(system, part, budget.memory()), search, budget);
    if (!options.part->cuts.empty()) explored_.cuts = options.part->cuts;
  } else {
    explored_ = explore(system, search, budget);
  }
  for (size_t action = 0; action < explored_.fired.size(); ++action)
    is_enabled.push_back(explored_.was_enabled(action));
  if (error && error->trace) return;
  budget.throw_if_stopped();
  // There was no memory left to reconstruct the error's trace.
  if (error) throw std::bad_alloc();
}

void CoverageModel::copy_graph() {
  const Graph& states = *explored_.graph;
  reserve_memory(explored_.states, explored_.transitions);
  for (auto* column : {&graph.source, &graph.target}) column->reserve(explored_.transitions + states.starts.size());
  graph.step.reserve(graph.target.capacity());
  for (const Edge start : states.starts) graph.add_edge(number_of(start.target) + 1, start.step);
  graph.close_node();
  for (uint32_t state = 0; state < explored_.states; ++state) {
    budget.throw_if_stopped();
    for (const Edge edge : states.edges(StateId{state})) graph.add_edge(number_of(edge.target) + 1, edge.step);
    graph.close_node();
  }
  graph.measure_depths(budget);
}

/// The search names one of the bounds that it met. The user should hear of them all.
void CoverageModel::inspect_open_states() {
  if (explored_.is_complete()) return;
  std::set<std::string> reasons;
  if (explored_.cut_short) reasons.insert(*explored_.cut_short);
  // A limit may have come among the starts.
  steps_to_hidden = explored_.hit_limit ? 0 : none;
  Successors next(system.signature(), max_batch);
  next.stop = &budget.stop_flag();
  for (Node node = 1; node < graph.nodes() && explored_.status.failed_step; ++node) {
    if (graph.depth[node] == none || !explored_.graph->is_open(StateId{node - 1})) continue;
    steps_to_hidden = std::min(*steps_to_hidden, graph.depth[node]);
    const std::vector<Word> state = state_at(node);
    expand_all(system, {state.data(), 1}, system.signature().steps, next, [&] {
      for (const TransitionSource origin : next.faults)
        reasons.insert(system.step_fault(state.data(), origin.step).message);
      return true;
    });
  }
  cut_short = join(std::vector(reasons.begin(), reasons.end()), "; ");
}

bool CoverageModel::is_excused(uint32_t goal) const {
  // Code that guards against what cannot happen is no fault of a suite.
  const bool is_infeasible_branch =
      declared.goals[goal].kind == GoalKind::Statement && steps_to_declared[goal] == none && !steps_to_hidden;
  return declared.goals[goal].is_excused || is_infeasible_branch;
}

void CoverageModel::load_state(Node node, Word* state) const {
  explored_.store->load(StateId{(state_node_.empty() ? node : state_node_[node]) - 1}, state);
}

std::vector<Word> CoverageModel::state_at(Node node) const {
  std::vector<Word> state(system.signature().words());
  load_state(node, state.data());
  return state;
}

}  // namespace vervet::testgen
