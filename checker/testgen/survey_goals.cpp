// Which goals each edge meets, for each kind of cover, and what they are called.
#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <set>
#include <utility>

#include "support/text.hpp"
#include "system/shown_trace.hpp"
#include "testgen/survey.hpp"

namespace vervet::testgen {
namespace {

/// Numbers keys in the order in which it first sees them.
template <class Key>
class Numbering {
 public:
  uint32_t operator()(const Key& key) { return numbers_.try_emplace(key, size()).first->second; }
  uint32_t size() const { return static_cast<uint32_t>(numbers_.size()); }

 private:
  boost::unordered_flat_map<Key, uint32_t> numbers_;
};

}  // namespace

void Survey::label_edges() {
  course.label.assign(course.edges(), none);
  std::vector<Tag> tags = options.tags;
  const ModelSignature& signature = system.signature();
  for (size_t i = 0; options.cover == Cover::Actions && i < signature.actions.size(); ++i) {
    if (!signature.is_start(signature.actions[i])) tags.push_back({signature.actions[i].name, {i}});
  }
  switch (options.cover) {
    case Cover::States: label_states(); break;
    case Cover::Transitions: label_transitions(); break;
    case Cover::Pairs: label_pairs(); break;
    case Cover::Pairwise: label_argument_pairs(); break;
    default: label_tags(std::move(tags));
  }
}

/// For each node that a walk can reach, a number that it shares with those that look alike.
std::vector<uint32_t> Survey::classify_states() const {
  std::vector<uint32_t> classes(course.nodes(), none);
  Numbering<std::vector<Word>> images;
  std::vector<Word> image(options.view ? options.view->words() : 0);
  uint32_t plain = 0;
  for (Node node = 1; node < course.nodes(); ++node) {
    if (course.depth[node] == none) continue;
    if (!options.view) {
      classes[node] = plain++;
      continue;
    }
    budget.throw_if_stopped();
    const std::vector<Word> state = state_at(node);
    std::ranges::fill(image, 0);
    if (const auto fault = options.view->project(state.data(), image.data())) {
      throw InputError(fault->where, fmt::format("the view is an error where {}: {}",
                                                 join(list_fields(system.show_state(state.data()))), fault->message));
    }
    classes[node] = images(image);
  }
  return classes;
}

void Survey::label_states() {
  const std::vector<uint32_t> classes = classify_states();
  uint32_t count = 0;
  for (EdgeId edge = 0; edge < course.edges(); ++edge) {
    if (course.reach(edge) == none) continue;
    course.label[edge] = classes[course.target[edge]];
    count = std::max(count, course.label[edge] + 1);
  }
  course.use_labels_as_goals(count);
}

void Survey::label_transitions() {
  const std::vector<uint32_t> classes = classify_states();
  Numbering<std::array<uint32_t, 3>> alike;
  uint32_t plain = 0;
  for (EdgeId edge = course.first_edge[1]; edge < course.edges(); ++edge) {
    if (course.reach(edge) == none) continue;
    course.label[edge] =
        options.view ? alike({classes[course.source[edge]], number_of(course.step[edge]), classes[course.target[edge]]})
                     : plain++;
  }
  course.use_labels_as_goals(plain + alike.size());
}

/// A node of the new course is a node of the old and the label of the edge that led there, so an edge is a pair.
void Survey::label_pairs() {
  label_transitions();
  const Course plain = std::exchange(course, {.restart_cost = course.restart_cost, .max_length = course.max_length});
  Numbering<std::pair<Node, uint32_t>> arrivals;
  std::vector<Node> leads_to(plain.edges());
  std::vector<uint32_t> came_by{none};
  plain_node_.assign(1, root);
  uint64_t edges = plain.first_edge[1];
  for (EdgeId edge = 0; edge < plain.edges(); ++edge) {
    if (plain.reach(edge) == none) continue;
    leads_to[edge] = arrivals({plain.target[edge], plain.label[edge]}) + 1;
    if (leads_to[edge] < plain_node_.size()) continue;
    plain_node_.push_back(plain.target[edge]);
    came_by.push_back(plain.label[edge]);
    edges += plain.edges_of(plain.target[edge]).size();
  }
  claim_room(plain_node_.size(), edges);
  Numbering<std::pair<uint32_t, uint32_t>> alike;
  uint32_t distinct = 0;
  for (Node node = 0; node < plain_node_.size(); ++node) {
    budget.throw_if_stopped();
    const Range onward = plain.edges_of(plain_node_[node]);
    for (EdgeId edge = onward.begin; edge < onward.end; ++edge) {
      course.add_edge(leads_to[edge], plain.step[edge]);
      course.label.push_back(came_by[node] == none ? none
                             : options.view        ? alike({came_by[node], plain.label[edge]})
                                                   : distinct++);
    }
    course.close_node();
  }
  course.measure_depths();
  course.use_labels_as_goals(distinct + alike.size());
}

void Survey::label_tags(std::vector<Tag> tags) {
  const ModelSignature& signature = system.signature();
  const size_t first_step = signature.actions.size();
  std::vector<bool> is_taken(first_step + 1);
  for (EdgeId edge = 0; edge < course.edges(); ++edge) {
    if (course.reach(edge) == none) continue;
    const bool is_apart = options.sets_first_step_apart && course.reach(edge) == 1;
    course.label[edge] = static_cast<uint32_t>(is_apart ? first_step : signature.action_index(course.step[edge]));
    is_taken[course.label[edge]] = true;
  }
  std::vector<std::vector<GoalId>> goals_of(is_taken.size());
  for (Tag& tag : tags) {
    if (std::ranges::none_of(tag.actions, [&](size_t action) { return is_taken[action]; })) {
      unmet_tags.push_back(std::move(tag));
      continue;
    }
    for (const size_t action : std::set(tag.actions.begin(), tag.actions.end()))
      goals_of[action].push_back(course.goals);
    tag_names_.push_back(std::move(tag.name));
    ++course.goals;
  }
  for (const std::vector<GoalId>& goals : goals_of) {
    course.label_goals.insert(course.label_goals.end(), goals.begin(), goals.end());
    course.close_label();
  }
  std::vector<bool> is_on_a_path(is_taken.size(), options.sketch.empty());
  if (!options.sketch.empty()) draw_sketch();
  for (EdgeId edge = 0; sketch && edge < sketch->edges(); ++edge) {
    if (sketch->reach(edge) != none) is_on_a_path[sketch->label[edge]] = true;
  }
  const auto may_be_hidden = [&](const Tag& tag) {
    return std::ranges::any_of(tag.actions, [&](size_t action) { return is_on_a_path[action]; });
  };
  if (std::ranges::none_of(unmet_tags, may_be_hidden)) cut_short.reset();
}

void Survey::draw_sketch() {
  std::vector<std::vector<Move>> leaving(1);
  for (const Move move : options.sketch) {
    leaving.resize(std::max<size_t>({leaving.size(), move.from + size_t{1}, move.to + size_t{1}}));
    leaving[move.from].push_back(move);
  }
  sketch = Course{.first_goal = course.first_goal,
                  .label_goals = course.label_goals,
                  .goals = course.goals,
                  .widest_label = course.widest_label,
                  .restart_cost = course.restart_cost,
                  .max_length = course.max_length};
  for (const std::vector<Move>& moves : leaving) {
    for (const Move move : moves) {
      sketch->add_edge(move.to, StepId{move.action});
      sketch->label.push_back(move.action);
    }
    sketch->close_node();
  }
  sketch->measure_depths();
  const std::vector<uint32_t> components = sketch->strong_components();
  std::vector<uint32_t> region_after(course.first_goal.size());
  for (const Move move : options.sketch) region_after[move.action] = components[move.to];
  course.regions.assign(course.nodes(), none);
  for (EdgeId edge = 0; edge < course.edges(); ++edge) {
    if (course.label[edge] != none) course.regions[course.target[edge]] = region_after[course.label[edge]];
  }
}

void Survey::label_argument_pairs() {
  const ModelSignature& signature = system.signature();
  Numbering<uint32_t> steps;
  Numbering<ArgumentPair> pairs;
  for (EdgeId edge = course.first_edge[1]; edge < course.edges(); ++edge) {
    const auto index = static_cast<uint32_t>(signature.action_index(course.step[edge]));
    const ActionInfo& action = signature.actions[index];
    if (course.reach(edge) == none || action.parameters.size() < 2) continue;
    course.label[edge] = steps(number_of(course.step[edge]));
    if (steps.size() < course.first_goal.size()) continue;
    budget.throw_if_stopped();
    if (course.label_goals.size() * 2 * sizeof(GoalId) > budget.memory().left()) throw std::bad_alloc();
    const auto ranks = argument_ranks(action.parameters, number_of(course.step[edge]) - action.steps.begin);
    for (uint32_t i = 0; i < ranks.size(); ++i) {
      for (uint32_t j = i + 1; j < ranks.size(); ++j) {
        const ArgumentPair pair{index, i, j, ranks[i], ranks[j]};
        course.label_goals.push_back(pairs(pair));
        if (pairs.size() > argument_pairs_.size()) argument_pairs_.push_back(pair);
      }
    }
    course.close_label();
  }
  course.goals = pairs.size();
  charges_.emplace_back(budget, course.label_goals.size() * sizeof(GoalId));
}

std::string Survey::describe(GoalId goal, const std::function<void(Value&)>& rewrite) const {
  if (!tag_names_.empty()) return tag_names_[goal];
  const auto drawn = [&](Value value) {
    if (rewrite) rewrite(value);
    return value;
  };
  const auto state = [&](Node node) {
    const std::vector<Word> words = state_at(node);
    std::vector<Word> image(options.view ? options.view->words() : 0);
    if (options.view) options.view->project(words.data(), image.data());
    return join(list_fields(drawn(options.view ? options.view->show(image.data()) : system.show_state(words.data()))));
  };
  const auto call = [&](EdgeId edge) {
    ShownStep step = show_step(system.signature(), course.step[edge]);
    for (auto& argument : step.arguments) argument.second = drawn(std::move(argument.second));
    return step.label();
  };
  const EdgeId edge = nearest[goal];
  const Node from = course.source[edge];
  if (options.cover == Cover::States) return state(course.target[edge]);
  if (options.cover == Cover::Pairwise) {
    const auto [index, i, j, first, second] = argument_pairs_[goal];
    const ActionInfo& action = system.signature().actions[index];
    const auto argument = [&](const Parameter& parameter, uint32_t rank) {
      return fmt::format("{} = {}", parameter.name, to_string(drawn(parameter.value(rank))));
    };
    return fmt::format("{} with {} and {}", action.name, argument(action.parameters[i], first),
                       argument(action.parameters[j], second));
  }
  const std::string ending = options.view ? " to " + state(course.target[edge]) : "";
  if (options.cover == Cover::Transitions) return fmt::format("{} from {}{}", call(edge), state(from), ending);
  const EdgeId before = course.parent[from];
  return fmt::format("{} then {} from {}{}", call(before), call(edge), state(course.source[before]), ending);
}

}  // namespace vervet::testgen
