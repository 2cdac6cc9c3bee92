#include "testgen/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace vervet::testgen {
namespace {

/// What a course and its labels take, with room for vectors that grow.
constexpr size_t bytes_per_edge = 40;
constexpr size_t bytes_per_node = 32;
constexpr uint64_t most_edges = uint64_t{1} << 29;

}  // namespace

Survey::Survey(const System& model, Options wanted, Budget& limits)
    : system(model), options(std::move(wanted)), budget(limits) {
  course.restart_cost = options.restart_cost;
  course.max_length = options.max_length.value_or(none);
  explore_states();
  if (error) {
    course.close_node();
    return;
  }
  copy_graph();
  inspect_open_states();
  found_.graph.reset();
  budget.report_activity("planning");
  label_edges();
  nearest = course.nearest_edges();
}

void Survey::claim_room(uint64_t nodes, uint64_t edges) {
  if (edges > most_edges) {
    throw InputError(fmt::format("this cover has {} to plan over, and the limit is {}", counted(edges, "transition"),
                                 with_commas(most_edges)));
  }
  charges_.emplace_back(budget, (nodes * bytes_per_node) + (edges * bytes_per_edge));
}

void Survey::explore_states() {
  const auto on_finding = [&](Finding finding) { error = Violated{{std::move(finding.trace)}}; };
  found_ = explore(system, {.keep_graph = true, .fail_fast = true, .on_finding = on_finding}, budget);
  fired = found_.fired;
  if (!error) budget.throw_if_stopped();
}

void Survey::copy_graph() {
  const Graph& graph = *found_.graph;
  claim_room(found_.states, found_.transitions);
  for (auto* column : {&course.source, &course.target}) column->reserve(found_.transitions + graph.starts.size());
  course.step.reserve(course.target.capacity());
  for (const Edge start : graph.starts) course.add_edge(number_of(start.target) + 1, start.step);
  course.close_node();
  for (uint32_t state = 0; state < found_.states; ++state) {
    for (const Edge edge : graph.edges(StateId{state})) course.add_edge(number_of(edge.target) + 1, edge.step);
    course.close_node();
  }
  course.measure_depths();
}

/// The search names one of the bounds that it met. The user should hear of them all.
void Survey::inspect_open_states() {
  if (found_.is_complete()) return;
  std::set<std::string> reasons;
  if (found_.cut_short) reasons.insert(*found_.cut_short);
  // A limit may have come among the starts.
  steps_to_hidden = found_.hit_limit ? 0 : none;
  Successors next(system.signature(), max_batch);
  for (Node node = 1; node < course.nodes() && found_.facts.failed_step; ++node) {
    if (course.depth[node] == none || !found_.graph->is_open(StateId{node - 1})) continue;
    budget.throw_if_stopped();
    steps_to_hidden = std::min(*steps_to_hidden, course.depth[node]);
    const std::vector<Word> state = state_at(node);
    for (Range steps = system.signature().steps; !steps.empty();) {
      system.expand({state.data(), 1}, steps, next);
      for (const TransitionSource origin : next.faults)
        reasons.insert(system.step_fault(state.data(), origin.step).message);
    }
  }

  cut_short = join(std::vector(reasons.begin(), reasons.end()), "; ");
}

void Survey::load_state(Node node, Word* state) const {
  found_.store->load(StateId{(plain_node_.empty() ? node : plain_node_[node]) - 1}, state);
}

std::vector<Word> Survey::state_at(Node node) const {
  std::vector<Word> state(system.signature().words());
  load_state(node, state.data());
  return state;
}

}  // namespace vervet::testgen
