#include "frontend/graphwalker/goals.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vervet::graphwalker {
namespace {

using DeadActions = std::vector<bool>;

/// Relates the model's actions to the drawing. The model keeps it, to answer questions after a search.
class ActionMap {
 public:
  ActionMap(std::shared_ptr<const Drawing> drawing, std::vector<ActionMeaning> meanings)
      : drawing_(std::move(drawing)), meanings_(std::move(meanings)), entering_(drawing_->groups.size()) {
    // With a start edge, the start itself visits no vertex.
    for (size_t action = drawing_->starts[0].edge ? 1 : 0; action < meanings_.size(); ++action)
      entering_[drawing_->group_of[meanings_[action].vertex]].push_back(action);
  }

  std::string why_edge_is_dead(size_t index, const DeadActions& is_dead) const {
    if (const auto why = drawing_->why_no_path(index)) return *why;
    const DrawnEdge& edge = drawing_->edges[index];
    if (!edge.source) return std::string(past_the_guards);
    const auto is_taken = [&](size_t action) { return !is_dead[action]; };
    if (std::ranges::any_of(entering_[drawing_->group_of[*edge.source]], is_taken))
      return "its guard is never true: " + edge.guard.text;
    return fmt::format("no path to its source, {}, gets past the guards", drawing_->vertices[*edge.source].title);
  }

  static std::string why_not_visited(bool has_a_path) {
    return std::string(has_a_path ? past_the_guards : "no path leads to it");
  }

  std::vector<VisitedElement> elements_along(const ModelSignature& signature, std::span<const StepId> steps) const {
    std::vector<VisitedElement> visited;
    size_t here = 0;
    size_t starts_used = 0;
    for (const StepId step : steps.subspan(drawing_->starts[0].edge ? 1 : 0)) {
      const ActionMeaning& meaning = meanings_[signature.action_index(step)];
      const auto data = values_from_test(signature, step);
      const auto visit = [&](const Element& element) {
        visited.push_back({element.id, element.name, drawing_->models[element.model].name, data});
      };
      const bool is_start = meaning.start && *meaning.start >= starts_used;
      if (is_start) {
        starts_used = *meaning.start + 1;
      } else {
        const size_t landing = meaning.edge ? *drawing_->edges[*meaning.edge].source : meaning.vertex;
        for (const size_t vertex : drawing_->jumps_between(here, landing)) visit(drawing_->vertices[vertex]);
      }
      if (meaning.edge) visit(drawing_->edges[*meaning.edge]);
      if (meaning.edge || is_start) visit(drawing_->vertices[meaning.vertex]);
      here = meaning.vertex;
    }
    return visited;
  }

 private:
  static constexpr std::string_view past_the_guards = "no path to it gets past the guards";

  static std::vector<std::pair<std::string, std::string>> values_from_test(const ModelSignature& signature,
                                                                           StepId step) {
    const ActionInfo& action = signature.action_of(step);
    const std::vector<uint32_t> ranks = argument_ranks(action.parameters, number_of(step) - action.steps.begin);
    std::vector<std::pair<std::string, std::string>> values;
    for (size_t i = 0; i < ranks.size(); ++i) {
      const Parameter& parameter = action.parameters[i];
      values.emplace_back(parameter.name.substr(0, parameter.name.rfind(" at ")), to_string(parameter.value(ranks[i])));
    }
    return values;
  }

  std::shared_ptr<const Drawing> drawing_;
  std::vector<ActionMeaning> meanings_;
  /// For each group of vertices, the actions that lead there.
  std::vector<std::vector<size_t>> entering_;
};

/// The elements that have one requirement.
struct RequirementUse {
  std::vector<const Element*> elements;
  bool has_a_path = false;
};

}  // namespace

ElementGoals declare_goals(ir::Model& model, const std::shared_ptr<const Drawing>& drawing,
                           std::vector<ActionMeaning> meanings) {
  const auto actions = std::make_shared<const ActionMap>(drawing, std::move(meanings));
  model.elements_along = [actions](const ModelSignature& signature, std::span<const StepId> steps) {
    return actions->elements_along(signature, steps);
  };
  ElementGoals goals_of;
  // As in GraphWalker, a requirement counts once for each model that has it.
  std::map<std::string, std::map<size_t, RequirementUse>> requirements;
  const auto declare = [&](GoalKind kind, const Element& element, bool has_a_path) {
    goals_of[&element].push_back(model.goals.size());
    model.goals.push_back({kind, element.title, element.name, false,
                           [has_a_path](const DeadActions&) { return ActionMap::why_not_visited(has_a_path); }});
    for (const std::string& name : element.requirements) {
      RequirementUse& use = requirements[name][element.model];
      use.elements.push_back(&element);
      use.has_a_path |= has_a_path;
    }
  };
  for (size_t edge = 0; edge < drawing->edges.size(); ++edge) {
    declare(GoalKind::Edge, drawing->edges[edge], !drawing->why_no_path(edge));
    model.goals.back().why_impossible = [actions, edge](const DeadActions& is_dead) {
      return actions->why_edge_is_dead(edge, is_dead);
    };
  }
  for (size_t vertex = 0; vertex < drawing->vertices.size(); ++vertex)
    declare(GoalKind::Vertex, drawing->vertices[vertex], drawing->is_on_a_path[drawing->group_of[vertex]]);
  for (const auto& [name, uses] : requirements) {
    for (const auto& [owner, use] : uses) {
      for (const Element* element : use.elements) goals_of[element].push_back(model.goals.size());
      model.goals.push_back(
          {GoalKind::Requirement, uses.size() > 1 ? drawing->models[owner].title + "." + name : name, name, false,
           [has_a_path = use.has_a_path](const DeadActions&) { return ActionMap::why_not_visited(has_a_path); }});
    }
  }
  return goals_of;
}

}  // namespace vervet::graphwalker
