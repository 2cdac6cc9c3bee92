#include "search/scenario_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "support/text.hpp"
#include "system/expansion.hpp"
#include "system/shown_trace.hpp"

namespace vervet {
namespace {

/// Calls `visit` for each of the steps that is enabled at the position.
void take_scenario_steps(const Scenarios& scenarios, const Word* position, Range steps, const Budget& budget,
                         const std::function<void(ScenarioStep)>& visit) {
  Successors next(scenarios.system().signature(), std::clamp(steps.size(), 1U, max_batch));
  next.stop = &budget.stop_flag();
  expand_all(scenarios.system(), {position, 1}, steps, next, [&] {
    for (const TransitionSource& fault : next.faults) visit({fault.step});
    for (uint32_t i = 0; i < next.count; ++i) {
      ScenarioStep taken{next.origins[i].step,
                         {position, position + scenarios.words()},
                         {next.result(i), next.result(i) + next.result_words}};
      std::copy_n(next.state(i), next.words, taken.position.begin());
      visit(std::move(taken));
    }
    return true;
  });
}

/// The steps that have the requested leading arguments, as far as those are numbers. A range may be very long.
Range steps_worth_trying(const ActionInfo& action, const ScenarioRequest& request) {
  Range steps = action.steps;
  for (size_t i = 0; i < request.arguments.size(); ++i) {
    const Parameter& parameter = action.parameters[i];
    const Value first = parameter.value(0);
    const bool is_number = first.kind == Value::Kind::Integer || first.kind == Value::Kind::Symmetric;
    if (!request.arguments[i] || parameter.is_slot || !is_number) break;
    const uint32_t share = steps.size() / parameter.size;
    steps.begin += share * static_cast<uint32_t>(request.arguments[i]->number - first.number);
    steps.end = steps.begin + share;
  }
  return steps;
}

class ScenarioSearch {
 public:
  ScenarioSearch(const Scenarios& scenarios, size_t scenario, Budget& budget)
      : scenarios_(scenarios), scenario_(scenario), budget_(budget) {}

  ScenarioResult run(bool wants_walk) && {
    for_each_beginning(scenarios_, budget_, [&](ScenarioStep start) { arrive({no_parent, start.step}, start); });
    for (size_t next = 0; next < visits_.size() && !violation_; ++next) follow(next);
    if (violation_) return {std::move(*violation_)};
    if (visits_.empty()) return {Vacuous{"there is no initial state"}};
    if (!end_) return {Vacuous{"no run reaches its end"}};
    return {Holds{}, wants_walk ? steps_to(visits_[*end_]) : std::vector<StepId>()};
  }

 private:
  static constexpr size_t no_parent = SIZE_MAX;

  /// How a position was first reached.
  struct Visit {
    size_t parent = no_parent;
    StepId step{};
    uint64_t repeats = 1;
    const BigVector<Word>* position = nullptr;
  };

  std::vector<StepId> steps_to(const Visit& last) const {
    const size_t bytes_per_step =
        (scenarios_.words() + scenarios_.system().signature().result_words + 1) * sizeof(Word);
    std::vector<StepId> steps;
    for (const Visit* visit = &last;; visit = &visits_[visit->parent]) {
      if (visit->repeats + steps.size() > budget_.memory().left() / bytes_per_step) throw std::bad_alloc();
      steps.insert(steps.end(), visit->repeats, visit->step);
      if (visit->parent == no_parent) break;
    }
    std::ranges::reverse(steps);
    return steps;
  }

  void violate(const Visit& last, std::vector<std::string> notes) {
    if (violation_) return;
    violation_ =
        Violated{{Trace::replay(scenarios_.system(), steps_to(last), &budget_.grace_flag()), std::move(notes)}};
  }

  void arrive(Visit visit, ScenarioStep& taken) {
    budget_.throw_if_stopped();
    if (taken.position.empty()) return violate(visit, {});
    if (const auto fault =
            scenarios_.resume(scenario_, taken.position.data(), taken.result.data(), budget_.stop_flag()))
      return violate(visit, {fmt::format("{}: {}", to_string(fault->where), fault->message)});
    const auto [position, is_new] = positions_.emplace(taken.position.begin(), taken.position.end());
    if (!is_new) return;
    visit.position = &*position;
    visits_.push_back(visit);
  }

  void follow(size_t index) {
    const Visit& visit = visits_[index];
    const ScenarioRequest request = scenarios_.request(scenario_, visit.position->data());
    switch (request.kind) {
      case ScenarioRequest::Kind::Step: return take_steps(index, request);
      case ScenarioRequest::Kind::End: end_ = end_.value_or(index); return;
      case ScenarioRequest::Kind::FalseAssertion: break;
    }
    std::vector<std::string> notes{fmt::format("{}: {}", to_string(request.where), request.text)};
    if (auto values = scenarios_.explain(scenario_, visit.position->data()); !values.empty())
      notes.push_back(as_sentence(std::move(values)));
    violate(visit, std::move(notes));
  }

  /// A step that is repeated has one outcome.
  void take_steps(size_t from, const ScenarioRequest& request) {
    const BigVector<Word>& position = *visits_[from].position;
    std::vector<ScenarioStep> steps{{.position = {position.begin(), position.end()}}};
    uint64_t done = 0;
    while (done < request.repeats && !steps[0].position.empty()) {
      const ScenarioStep last = std::move(steps[0]);
      steps = matching_steps(scenarios_, last.position.data(), request, budget_);
      if (steps.empty()) {
        const bool waits = scenarios_.system().signature().actions[request.actions.begin].traits.duration > 0;
        return violate(
            {from, last.step, done},
            {fmt::format("{}: {} is not enabled{}{}", to_string(request.where), request.text,
                         done > 0 ? " to its end" : "", waits ? ", because an urgent action must happen first" : "")});
      }
      done = steps[0].position == last.position ? request.repeats : done + 1;
    }
    for (ScenarioStep& taken : steps) arrive({from, taken.step, done}, taken);
  }

  const Scenarios& scenarios_;
  size_t scenario_;
  Budget& budget_;
  std::pmr::set<BigVector<Word>> positions_{&budget_.memory()};
  std::pmr::deque<Visit> visits_{&budget_.memory()};
  std::optional<size_t> end_;
  std::optional<Violated> violation_;
};

}  // namespace

void for_each_beginning(const Scenarios& scenarios, const Budget& budget,
                        const std::function<void(ScenarioStep)>& visit) {
  const std::vector<Word> blank(scenarios.words());
  take_scenario_steps(scenarios, blank.data(), scenarios.system().signature().starts, budget, visit);
}

std::vector<ScenarioStep> matching_steps(const Scenarios& scenarios, const Word* position,
                                         const ScenarioRequest& request, const Budget& budget) {
  std::vector<ScenarioStep> steps;
  const auto keep_if_matching = [&](ScenarioStep taken) {
    const ShownStep shown = show_step(scenarios.system(), position, taken.step);
    for (size_t i = 0; i < request.arguments.size(); ++i) {
      if (request.arguments[i] && *request.arguments[i] != shown.arguments[i].second) return;
    }
    steps.push_back(std::move(taken));
  };
  for (uint32_t index = request.actions.begin; index < request.actions.end; ++index) {
    const ActionInfo& action = scenarios.system().signature().actions[index];
    take_scenario_steps(scenarios, position, steps_worth_trying(action, request), budget, keep_if_matching);
  }
  return steps;
}

ScenarioResult decide_scenario(const Scenarios& scenarios, size_t scenario, Budget& budget, bool wants_walk) {
  ScenarioResult result;
  const auto limit = budget.attempt([&] { result = ScenarioSearch(scenarios, scenario, budget).run(wants_walk); });
  return limit ? ScenarioResult{Incomplete{*limit}} : result;
}

}  // namespace vervet
