// Which goals each edge meets, for each kind of cover, and what they are called.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "search/view_partition.hpp"
#include "support/text.hpp"
#include "system/shown_trace.hpp"
#include "testgen/combinations.hpp"
#include "testgen/coverage_model.hpp"
#include "testgen/numbering.hpp"

namespace vervet::testgen {

void CoverageModel::label_edges() {
  graph.label.assign(graph.edges(), none);
  steps_to_declared.assign(declared.goals.size(), none);
  switch (options.cover) {
    case Cover::States: label_states(); break;
    case Cover::Transitions: label_transitions(); break;
    case Cover::Pairs: label_pairs(); break;
    case Cover::Pairwise: label_combinations(); break;
    case Cover::Scenarios: throw std::logic_error("scenarios are followed, and not planned");
    case Cover::Mutants: return count_declared_goals(label_with_mutants());
    case Cover::Refusals:
    case Cover::Branches:
    case Cover::Actions:
    case Cover::Vertices:
    case Cover::Requirements: return count_declared_goals(label_with_marks());
  }
  for (size_t action = 0; action < is_enabled.size(); ++action) {
    for (const uint32_t goal : declared.marks[action].always) {
      if (is_enabled[action]) steps_to_declared[goal] = 0;
    }
  }
}

/// Gives each set of declared goals that some edge marks a label, and returns those sets.
std::vector<MetGoals> CoverageModel::label_with_marks() {
  Numbering<std::pair<std::vector<uint32_t>, bool>> numbers;
  std::vector<MetGoals> labels;
  // Most actions mark the same goals with every step.
  std::vector<uint32_t> label_of_action(declared.marks.size(), none);
  for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
    if (graph.reach(edge) == none) continue;
    budget.throw_if_stopped();
    const size_t action = system.signature().action_index(graph.step[edge]);
    uint32_t& label = label_of_action[action];
    if (label == none || !declared.marks[action].sometimes.empty()) {
      MetGoals met = marked_by(edge);
      label = numbers({met.goals, met.is_forbidden});
      if (label == labels.size()) labels.push_back(std::move(met));
    }
    graph.label[edge] = label;
  }
  return labels;
}

MetGoals CoverageModel::marked_by(EdgeId edge) const {
  const ActionMarks& marks = declared.marks[system.signature().action_index(graph.step[edge])];
  if (marks.sometimes.empty()) return {marks.always};
  std::vector<Word> state(system.signature().words());
  if (!graph.is_start(edge)) load_state(graph.source[edge], state.data());
  return declared.met_by(system, state.data(), graph.step[edge]);
}

/// Not every program can be sent a forbidden step, so it keeps only the goals that need one. Finds how far each goal
/// is.
void CoverageModel::prefer_allowed_steps(std::vector<MetGoals>& labels) {
  std::vector<uint32_t> steps_to_label(labels.size(), none);
  for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
    if (graph.label[edge] == none) continue;
    steps_to_label[graph.label[edge]] = std::min(steps_to_label[graph.label[edge]], graph.reach(edge));
  }
  for (const bool is_forbidden : {false, true}) {
    const std::vector<uint32_t> so_far = steps_to_declared;
    for (size_t label = 0; label < labels.size(); ++label) {
      if (labels[label].is_forbidden != is_forbidden) continue;
      std::erase_if(labels[label].goals,
                    [&](uint32_t goal) { return so_far[goal] != none && so_far[goal] <= graph.max_length; });
      for (const uint32_t goal : labels[label].goals)
        steps_to_declared[goal] = std::min(steps_to_declared[goal], steps_to_label[label]);
    }
  }
}

/// Every declared goal counts, whether or not a walk can meet it, unless none can and it is excused.
void CoverageModel::count_declared_goals(std::vector<MetGoals> labels) {
  prefer_allowed_steps(labels);
  std::vector<GoalId> counted_as(declared.goals.size(), none);
  // A model without an initial state has nothing to cover.
  for (uint32_t goal = 0; goal < declared.goals.size() && graph.edges() > 0; ++goal) {
    const bool can_be_met = steps_to_declared[goal] != none && steps_to_declared[goal] <= graph.max_length;
    if (is_excused(goal) && !can_be_met) continue;
    counted_as[goal] = graph.goals++;
    declared_as.push_back(goal);
  }
  for (const MetGoals& met : labels) {
    is_forbidden_label.push_back(met.is_forbidden);
    for (const uint32_t goal : met.goals) {
      if (counted_as[goal] != none) graph.label_goals.push_back(counted_as[goal]);
    }
    graph.close_label();
  }
}

/// For each node that a walk can reach, a number that it shares with those that look alike.
std::vector<uint32_t> CoverageModel::classify_states() const {
  std::vector<uint32_t> classes(graph.nodes(), none);
  std::optional<ViewPartition> partition;
  if (options.view) partition.emplace(system, *options.view, budget);
  uint32_t distinct = 0;
  for (Node node = 1; node < graph.nodes(); ++node) {
    if (graph.depth[node] == none) continue;
    budget.throw_if_stopped();
    classes[node] = partition ? partition->class_of(state_at(node).data()) : distinct++;
  }
  return classes;
}

void CoverageModel::label_states() {
  const std::vector<uint32_t> classes = classify_states();
  uint32_t count = 0;
  for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
    if (graph.reach(edge) == none) continue;
    graph.label[edge] = classes[graph.target[edge]];
    count = std::max(count, graph.label[edge] + 1);
  }
  graph.use_labels_as_goals(count);
}

void CoverageModel::label_transitions() {
  const std::vector<uint32_t> classes = classify_states();
  Numbering<std::array<uint32_t, 3>> alike;
  uint32_t plain = 0;
  for (EdgeId edge = graph.first_edge[1]; edge < graph.edges(); ++edge) {
    if (graph.reach(edge) == none) continue;
    budget.throw_if_stopped();
    graph.label[edge] =
        options.view ? alike({classes[graph.source[edge]], number_of(graph.step[edge]), classes[graph.target[edge]]})
                     : plain++;
  }
  graph.use_labels_as_goals(plain + alike.size());
}

/// A node of the new graph is a node of the old and the label of the edge that led there, so an edge is a pair.
void CoverageModel::label_pairs() {
  label_transitions();
  const CoverageGraph plain = std::exchange(graph, {});
  graph.restart_cost = plain.restart_cost;
  graph.max_length = plain.max_length;
  Numbering<std::pair<Node, uint32_t>> arrivals;
  std::vector<Node> leads_to(plain.edges());
  std::vector<uint32_t> came_by{none};
  state_node_.assign(1, root);
  uint64_t edges = plain.first_edge[1];
  for (EdgeId edge = 0; edge < plain.edges(); ++edge) {
    if (plain.reach(edge) == none) continue;
    budget.throw_if_stopped();
    leads_to[edge] = arrivals({plain.target[edge], plain.label[edge]}) + 1;
    if (leads_to[edge] < state_node_.size()) continue;
    state_node_.push_back(plain.target[edge]);
    came_by.push_back(plain.label[edge]);
    edges += plain.edges_of(plain.target[edge]).size();
  }
  reserve_memory(state_node_.size(), edges);
  Numbering<std::pair<uint32_t, uint32_t>> alike;
  uint32_t distinct = 0;
  for (Node node = 0; node < state_node_.size(); ++node) {
    budget.throw_if_stopped();
    const Range onward = plain.edges_of(state_node_[node]);
    for (EdgeId edge = onward.begin; edge < onward.end; ++edge) {
      graph.add_edge(leads_to[edge], plain.step[edge]);
      graph.label.push_back(came_by[node] == none ? none
                            : options.view        ? alike({came_by[node], plain.label[edge]})
                                                  : distinct++);
    }
    graph.close_node();
  }
  graph.measure_depths(budget);
  graph.use_labels_as_goals(distinct + alike.size());
}

/// A label has one goal for each group of parameters, in the order of the groups.
void CoverageModel::label_combinations() {
  struct Numbered {
    Combinations combinations;
    std::vector<GoalId> goals;
  };
  const ModelSignature& signature = system.signature();
  Numbering<std::pair<uint32_t, uint32_t>> steps;
  Numbering<std::string> members;
  Numbering<std::vector<uint32_t>> lists_with_members;
  boost::unordered_flat_map<std::vector<uint32_t>, GoalId> goals_with_members;
  std::map<uint32_t, Numbered> of_action;
  for (EdgeId edge = graph.first_edge[1]; edge < graph.edges(); ++edge) {
    const auto index = static_cast<uint32_t>(signature.action_index(graph.step[edge]));
    const ActionInfo& action = signature.actions[index];
    if (graph.reach(edge) == none || action.parameters.size() < 2) continue;
    std::vector<uint32_t> ranks;
    const bool has_slots = action.has_slots();
    if (has_slots) {
      ranks = argument_ranks(action, graph.step[edge]);
      const ShownStep shown = show_step(system, state_at(graph.source[edge]).data(), graph.step[edge]);
      for (size_t i = 0; i < ranks.size(); ++i) {
        if (action.parameters[i].is_slot) ranks[i] = members(to_string(shown.arguments[i].second));
      }
    }
    graph.label[edge] = steps({number_of(graph.step[edge]), has_slots ? lists_with_members(ranks) : 0});
    if (steps.size() < graph.first_goal.size()) continue;
    budget.throw_if_stopped();
    if (graph.label_goals.size() * 2 * sizeof(GoalId) > budget.memory().left()) throw std::bad_alloc();
    if (!has_slots) ranks = argument_ranks(action, graph.step[edge]);
    if (!of_action.contains(index)) of_action.emplace(index, Numbered{{action.parameters, options.strength}});
    auto& [combinations, goals] = of_action.at(index);
    if (!has_slots) goals.resize(combinations.size(), none);
    for (uint32_t group = 0; group < combinations.groups(); ++group) {
      GoalId* goal = nullptr;
      if (has_slots) {
        std::vector<uint32_t> key{index, group};
        for (const uint32_t parameter : combinations.group(group)) key.push_back(ranks[parameter]);
        goal = &goals_with_members.try_emplace(std::move(key), none).first->second;
      } else {
        goal = &goals[combinations.number_in(group, ranks)];
      }
      if (*goal == none) *goal = graph.goals++;
      graph.label_goals.push_back(*goal);
    }
    graph.close_label();
  }
  for (auto& [index, numbered] : of_action) combinations_.emplace(index, std::move(numbered.combinations));
  reservations_.emplace_back(budget, graph.label_goals.size() * sizeof(GoalId));
}

std::string CoverageModel::describe(GoalId goal, const std::function<void(Value&)>& rewrite) const {
  if (has_declared_goals(options.cover)) return declared.goals[declared_as[goal]].name;
  const auto concrete = [&](Value value) {
    if (rewrite) rewrite(value);
    return value;
  };
  const auto state = [&](Node node) {
    const std::vector<Word> words = state_at(node);
    std::vector<Word> image(options.view ? options.view->words() : 0);
    if (options.view) options.view->project(words.data(), image.data());
    return join(
        list_fields(concrete(options.view ? options.view->show(image.data()) : system.show_state(words.data()))));
  };
  const auto call = [&](EdgeId edge) {
    ShownStep step = show_step(system, state_at(graph.source[edge]).data(), graph.step[edge]);
    for (auto& argument : step.arguments) argument.second = concrete(std::move(argument.second));
    std::vector<std::string> choices;
    for (const auto& [name, value] : system.choices(state_at(graph.source[edge]).data(), graph.step[edge]))
      choices.push_back(name == "either" ? "branch " + to_string(value) : name + " = " + to_string(concrete(value)));
    return choices.empty() ? step.label() : step.label() + " with " + join(choices);
  };
  const EdgeId edge = nearest[goal];
  const Node from = graph.source[edge];
  if (options.cover == Cover::States) return state(graph.target[edge]);
  if (options.cover == Cover::Pairwise) {
    const std::span<const GoalId> goals = graph.goals_of(edge);
    const auto group = static_cast<uint32_t>(std::ranges::find(goals, goal) - goals.begin());
    const ShownStep step = show_step(system, state_at(from).data(), graph.step[edge]);
    std::vector<std::string> arguments;
    for (const uint32_t i : combinations_.at(system.signature().action_index(graph.step[edge])).group(group))
      arguments.push_back(step.arguments[i].first + " = " + to_string(concrete(step.arguments[i].second)));
    const std::string last = std::move(arguments.back());
    arguments.pop_back();
    return fmt::format("{} with {} and {}", step.action, join(arguments), last);
  }
  const std::string ending = options.view ? " to " + state(graph.target[edge]) : "";
  if (options.cover == Cover::Transitions) return fmt::format("{} from {}{}", call(edge), state(from), ending);
  const EdgeId before = graph.parent[from];
  return fmt::format("{} then {} from {}{}", call(before), call(edge), state(graph.source[before]), ending);
}

}  // namespace vervet::testgen
