#include "testing/spontaneous_cover.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace vervet::testing {
namespace {

constexpr uint32_t tries_for_a_race = 20;
// These are seconds.
constexpr double first_unseen_delay = 0.0005;
constexpr double longest_unseen_delay = 0.25;

}  // namespace

SpontaneousCover::SpontaneousCover(testgen::Planner& planner, testgen::Coverage& coverage,
                                   const ModelSignature& signature, Session& session, Budget& budget,
                                   std::function<bool()> on_arrival)
    : planner_(planner),
      graph_(planner.graph()),
      coverage_(coverage),
      signature_(signature),
      session_(session),
      budget_(budget),
      on_arrival_(std::move(on_arrival)) {}

GivenUp SpontaneousCover::run(std::span<const testgen::Walk> kept) {
  const auto try_steps = [&](const testgen::Walk& steps) {
    follow(edges_of(steps));
    if (session_.is_lost()) coverage_.take(no_step);
  };
  std::ranges::for_each(kept, try_steps);
  for (testgen::Walk route = planner_.route(coverage_); !route.empty(); route = planner_.route(coverage_))
    try_steps(route);
  const GivenUp given_up = given_up_;
  watch_withdrawn_actions();
  return given_up;
}

testgen::Tour SpontaneousCover::edges_of(const testgen::Walk& steps) const {
  testgen::Tour edges;
  testgen::Node node = signature_.starts.contains(number_of(steps[0])) ? testgen::root : coverage_.node();
  for (const StepId step : steps) {
    const testgen::EdgeId edge = graph_.find(node, step);
    if (edge == testgen::none) break;
    node = graph_.target[edges.emplace_back(edge)];
  }
  return edges;
}

bool SpontaneousCover::follow(const testgen::Tour& edges) {
  // A route may have failed because a step that no reply shows had not come yet.
  uint32_t most_misses = 0;
  for (const testgen::EdgeId edge : edges) most_misses = std::max(most_misses, misses_[edge]);
  session_.unseen_delay =
      most_misses == 0 ? 0 : std::min(longest_unseen_delay, first_unseen_delay * std::exp2(most_misses));
  for (size_t next = 0; next < edges.size();) {
    budget_.throw_if_stopped();
    taken_.clear();
    is_revised_ = false;
    session_.catch_up();
    const auto kind = graph_.is_start(edges[next]) ? Request::Kind::Start : Request::Kind::Step;
    if (session_.lacks_id({kind, graph_.step[edges[next]]})) {
      planner_.avoid(graph_.source[edges[next]], graph_.step[edges[next]]);
      given_up_.unknown_id = true;
      return session_.play({kind, graph_.step[edges[next]]}).has_value();
    }
    const bool is_sent = session_.play({kind, graph_.step[edges[next]]}).has_value();
    if (is_revised_ || taken_.empty()) {
      count_miss(edges[next], !is_sent && !session_.is_lost(), no_step);
      return false;
    }
    for (const StepId step : taken_) {
      if (next == edges.size()) return false;
      if (step != graph_.step[edges[next]]) {
        count_miss(edges[next], false, step);
        return false;
      }
      misses_[edges[next++]] = 0;
    }
    if (session_.is_lost() && next < edges.size()) count_miss(edges[next], true, no_step);
    if (session_.is_lost() || !on_arrival_()) return false;
  }
  return true;
}

void SpontaneousCover::count_miss(testgen::EdgeId edge, bool was_held_back, StepId instead) {
  const StepId step = graph_.step[edge];
  const ActionInfo& action = signature_.action_of(step);
  const uint64_t tries = uint64_t{tries_for_a_race} * count_choices(action) *
                         std::min(action.outcomes, graph_.edges_of(graph_.source[edge]).size());
  if (++misses_[edge] < tries && !session_.waited_in_vain()) return;
  planner_.avoid(graph_.source[edge], step);
  if (action.traits.is_spontaneous) {
    given_up_.outcome = true;
  } else if (was_held_back) {
    given_up_.uncertain_step = true;
  } else {
    const bool chose_otherwise = has_observed(action) && action.steps.contains(number_of(instead));
    (chose_otherwise ? given_up_.observed_argument : given_up_.outcome) = true;
  }
}

/// A program that forgets to call off its background work shows it only later, when a cover has long moved on. So for
/// each action that can take a spontaneous one away, one run stops there and watches.
void SpontaneousCover::watch_withdrawn_actions() {
  const auto count_spontaneous = [&](testgen::Node node) {
    std::map<size_t, uint32_t> counts;
    for (testgen::EdgeId edge = graph_.edges_of(node).begin; edge < graph_.edges_of(node).end; ++edge) {
      if (is_spontaneous(signature_, graph_.step[edge])) ++counts[signature_.action_index(graph_.step[edge])];
    }
    return counts;
  };
  std::set<std::pair<size_t, size_t>> watched;
  // The nodes are in the order of their distance from a start.
  for (testgen::EdgeId edge = graph_.edges_of(testgen::root).end; edge < graph_.edges(); ++edge) {
    budget_.throw_if_stopped();
    if (!graph_.is_usable(edge) || is_spontaneous(signature_, graph_.step[edge])) continue;
    std::map<size_t, uint32_t> left = count_spontaneous(graph_.target[edge]);
    bool is_new = false;
    for (const auto& [action, count] : count_spontaneous(graph_.source[edge]))
      is_new |= left[action] < count && watched.emplace(signature_.action_index(graph_.step[edge]), action).second;
    if (!is_new) continue;
    testgen::Tour walk;
    graph_.append_walk_to(edge, walk);
    for (uint32_t tries = 0; tries < tries_for_a_race && !follow(walk) && !session_.waited_in_vain();) ++tries;
    session_.play({Request::Kind::Observe});
  }
}

}  // namespace vervet::testing
