// Which mutants each edge kills. Up to their first difference, a mutant and the model are in the same state. So a walk
// tells them apart if it has a step that the mutant, from the model's own state, cannot take with the same effect.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "system/expansion.hpp"
#include "testgen/coverage_model.hpp"
#include "testgen/mutant.hpp"

namespace vervet::testgen {
namespace {

/// What one request does in each state of a batch.
class BatchOutcomes {
 public:
  BatchOutcomes(const TransitionSystem& system, const Budget& budget)
      : system_(system), next_(system.signature(), max_batch), effects_(max_batch), steps_(max_batch) {
    next_.stop = &budget.stop_flag();
  }

  void find(StateBatch states, Range steps, bool has_result) {
    size_ = next_.words + (has_result ? next_.result_words : 0);
    is_allowed_.assign(states.count, false);
    for (uint32_t source = 0; source < states.count; ++source) {
      effects_[source].clear();
      steps_[source].clear();
    }
    expand_all(system_, states, steps, next_, [&] {
      for (uint32_t index = 0; index < next_.count; ++index) {
        const auto [source, step] = next_.origins[index];
        std::vector<Word>& own = effects_[source];
        own.insert(own.end(), next_.state(index), next_.state(index) + next_.words);
        own.insert(own.end(), next_.result(index), next_.result(index) + (size_ - next_.words));
        steps_[source].push_back(step);
        is_allowed_[source] = true;
      }
      for (const TransitionSource fault : next_.faults) is_allowed_[fault.source] = true;
      for (const Cut& cut : next_.cuts) is_allowed_[cut.origin.source] = true;
      return true;
    });
  }

  bool is_allowed(uint32_t source) const { return is_allowed_[source]; }
  const std::vector<StepId>& steps(uint32_t source) const { return steps_[source]; }
  /// The state and the result of one of `steps(source)`.
  std::span<const Word> effect(uint32_t source, size_t index) const {
    return std::span(effects_[source]).subspan(index * size_, size_);
  }
  bool has(uint32_t source, std::span<const Word> wanted, size_t likeliest) const {
    const size_t count = steps_[source].size();
    for (size_t tried = 0; tried < count; ++tried) {
      if (std::ranges::equal(effect(source, (likeliest + tried) % count), wanted)) return true;
    }
    return false;
  }

 private:
  const TransitionSystem& system_;
  Successors next_;
  size_t size_ = 0;
  std::vector<std::vector<Word>> effects_;
  std::vector<std::vector<StepId>> steps_;
  std::vector<bool> is_allowed_;
};

using ForbiddenStep = std::pair<Node, StepId>;

/// The steps that tell one mutant from the model.
struct Killers {
  std::vector<EdgeId> edges;
  std::vector<ForbiddenStep> forbidden;
};

class KillerSearch {
 public:
  KillerSearch(const CoverageModel& model, const Mutant& mutant)
      : model_(model),
        graph_(model.graph),
        signature_(model.system.signature()),
        mutant_(mutant),
        right_(model.system, model.budget),
        wrong_(*mutant.system, model.budget),
        states_(max_batch * signature_.words()) {}

  /// A step that any program can take is preferred to one that it must refuse, and that to the value of a function.
  Killers run() && {
    compare_batch(root, 1);
    for (Node first = 1; first < graph_.nodes(); first += max_batch) {
      const uint32_t count = std::min(max_batch, graph_.nodes() - first);
      for (uint32_t source = 0; source < count; ++source) model_.load_state(first + source, state(source));
      compare_batch(first, count);
    }
    if (std::ranges::any_of(found_.edges, [&](EdgeId edge) { return graph_.is_usable(edge); }))
      found_.forbidden.clear();
    if (found_.edges.empty() && found_.forbidden.empty() && mutant_.changes_a_function) compare_functions();
    return std::move(found_);
  }

 private:
  Word* state(uint32_t source) { return states_.data() + (source * signature_.words()); }

  void compare_batch(Node first, uint32_t count) {
    for (const size_t index : mutant_.actions) {
      const ActionInfo& action = signature_.actions[index];
      if (signature_.is_start(action) != (first == root)) continue;
      const bool may_be_refused = first != root && !has_vertices(signature_) && !action.traits.is_spontaneous &&
                                  action.traits.duration == 0 &&
                                  std::ranges::none_of(action.parameters, &Parameter::observed);
      for (uint32_t step = action.steps.begin; step < action.steps.end; step += action.outcomes) {
        for (BatchOutcomes* outcomes : {&right_, &wrong_})
          outcomes->find({states_.data(), count}, {step, step + action.outcomes}, action.has_result);
        for (uint32_t source = 0; source < count; ++source) {
          compare_outcomes(first + source, source);
          if (may_be_refused && wrong_.is_allowed(source) && !right_.is_allowed(source) &&
              (!action.has_slots() || model_.system.members(state(source), StepId{step})))
            found_.forbidden.emplace_back(first + source, StepId{step});
        }
      }
    }
  }

  void compare_outcomes(Node node, uint32_t source) {
    for (size_t index = 0; index < right_.steps(source).size(); ++index) {
      if (wrong_.has(source, right_.effect(source, index), index)) continue;
      if (const EdgeId edge = graph_.find(node, right_.steps(source)[index]); edge != none)
        found_.edges.push_back(edge);
    }
  }

  void compare_functions() {
    std::vector<bool> differs(graph_.nodes());
    for (Node node = 1; node < graph_.nodes(); ++node) {
      model_.budget.throw_if_stopped();
      model_.load_state(node, state(0));
      differs[node] = mutant_.changes_a_function(state(0));
    }
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (differs[graph_.target[edge]]) found_.edges.push_back(edge);
    }
  }

  const CoverageModel& model_;
  const CoverageGraph& graph_;
  const ModelSignature& signature_;
  const Mutant& mutant_;
  BatchOutcomes right_;
  BatchOutcomes wrong_;
  std::vector<Word> states_;
  Killers found_;
};

/// After how many rounds a mutant's loop is taken to be endless: several times those of the model's longest loop. It
/// is a count and not a time, so that the suite is the same on every run.
std::optional<uint32_t> rounds_for_mutants(const CoverageModel& model) {
  constexpr uint32_t fewest_rounds = 128;
  constexpr uint32_t most_rounds = 65'536;
  constexpr uint32_t margin = 8;
  for (uint32_t rounds = fewest_rounds; rounds <= most_rounds; rounds *= 2) {
    const Killers failures = KillerSearch(model, model.options.mutants->with_short_loops(rounds)).run();
    if (failures.edges.empty() && failures.forbidden.empty()) return margin * rounds;
  }
  return std::nullopt;
}

/// Adds each forbidden step as an edge back to its node, with its label.
CoverageGraph with_forbidden_steps(const CoverageGraph& graph, const std::map<ForbiddenStep, uint32_t>& forbidden) {
  CoverageGraph whole;
  whole.restart_cost = graph.restart_cost;
  whole.max_length = graph.max_length;
  auto next = forbidden.begin();
  const auto add_those_before = [&](Node node, StepId step) {
    for (; next != forbidden.end() && next->first < ForbiddenStep(node, step); ++next) {
      whole.add_edge(node, next->first.second);
      whole.label.push_back(next->second);
    }
  };
  for (Node node = 0; node < graph.nodes(); ++node) {
    for (EdgeId edge = graph.edges_of(node).begin; edge < graph.edges_of(node).end; ++edge) {
      add_those_before(node, graph.step[edge]);
      whole.add_edge(graph.target[edge], graph.step[edge]);
      whole.label.push_back(graph.label[edge]);
    }
    add_those_before(node, no_step);
    whole.close_node();
  }
  return whole;
}

}  // namespace

std::vector<MetGoals> CoverageModel::label_with_mutants() {
  // Until the end, a label is an earlier label and one more mutant. The first two have none.
  constexpr uint32_t allowed = 0;
  constexpr uint32_t refused = 1;
  constexpr size_t bytes_per_forbidden_step = 64;
  BigVector<std::pair<uint32_t, uint32_t>> sets(2, {none, none}, &budget.memory());
  std::map<ForbiddenStep, uint32_t> forbidden;
  std::ranges::fill(graph.label, allowed);
  budget.report_activity("trying mutants");
  const std::optional<uint32_t> most_rounds = rounds_for_mutants(*this);
  for (uint32_t mutant = 0; mutant < declared.goals.size(); ++mutant) {
    const Killers killers = KillerSearch(*this, options.mutants->make(mutant, most_rounds)).run();
    std::unordered_map<uint32_t, uint32_t> extended;
    const auto extend = [&](uint32_t& label) {
      const auto [entry, is_new] = extended.try_emplace(label, static_cast<uint32_t>(sets.size()));
      if (is_new) sets.emplace_back(label, mutant);
      label = entry->second;
    };
    const size_t before = forbidden.size();
    for (const EdgeId edge : killers.edges) extend(graph.label[edge]);
    for (const ForbiddenStep& step : killers.forbidden) extend(forbidden.try_emplace(step, refused).first->second);
    reservations_.emplace_back(budget, (forbidden.size() - before) * bytes_per_forbidden_step);
  }
  budget.report_activity("planning");
  graph = with_forbidden_steps(graph, forbidden);
  graph.measure_depths(budget);
  std::vector<MetGoals> labels;
  std::vector<uint32_t> label_of_set(sets.size(), none);
  for (uint32_t& label : graph.label) {
    if (label_of_set[label] == none) {
      label_of_set[label] = static_cast<uint32_t>(labels.size());
      MetGoals& met = labels.emplace_back();
      uint32_t set = label;
      for (; set > refused; set = sets[set].first) met.goals.push_back(sets[set].second);
      std::ranges::reverse(met.goals);
      met.is_forbidden = set == refused;
    }
    label = label_of_set[label];
  }
  return labels;
}

}  // namespace vervet::testgen
