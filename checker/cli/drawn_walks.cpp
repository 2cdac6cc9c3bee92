#include "cli/drawn_walks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vervet::cli {
namespace {

using graphwalker::Drawing;
using graphwalker::DrawnEdge;

// The start is action and step 0, and the edges follow.
constexpr size_t start_action = 0;
size_t action_of(size_t edge) { return edge + 1; }
size_t edge_of(size_t action) { return action - 1; }

/// A start edge makes no jump as the first step, but may later on, so vertices and requirements tell the two apart.
size_t first_step(const Drawing& drawing) { return action_of(drawing.edges.size()); }

std::vector<size_t> takers_of(const Drawing& drawing, size_t edge) {
  if (edge == drawing.start_edge) return {action_of(edge), first_step(drawing)};
  return {action_of(edge)};
}

/// For each vertex, the actions that are sure to visit it.
std::vector<std::vector<size_t>> visitors_of(const Drawing& drawing) {
  std::vector<std::vector<size_t>> visitors(drawing.vertices.size());
  if (drawing.start_vertex) visitors[*drawing.start_vertex].push_back(start_action);
  for (size_t index = 0; index < drawing.edges.size(); ++index) {
    const DrawnEdge& edge = drawing.edges[index];
    for (const size_t action : takers_of(drawing, index)) visitors[edge.target].push_back(action);
    const bool may_jump = edge.source && drawing.groups[drawing.group_of[*edge.source]].size() > 1;
    if (may_jump && drawing.is_on_a_path[drawing.group_of[*edge.source]])
      visitors[*edge.source].push_back(action_of(index));
  }
  return visitors;
}

std::vector<testgen::Tag> requirement_tags(const Drawing& drawing) {
  std::map<std::string, std::vector<size_t>> actions;
  const auto add = [&](const graphwalker::Element& element, const std::vector<size_t>& visitors) {
    for (const std::string& name : element.requirements)
      actions[name].insert(actions[name].end(), visitors.begin(), visitors.end());
  };
  const auto visitors = visitors_of(drawing);
  for (size_t vertex = 0; vertex < visitors.size(); ++vertex) add(drawing.vertices[vertex], visitors[vertex]);
  for (size_t edge = 0; edge < drawing.edges.size(); ++edge) add(drawing.edges[edge], takers_of(drawing, edge));
  std::vector<testgen::Tag> tags;
  for (auto& [name, own] : actions) tags.push_back({name, std::move(own)});
  return tags;
}

bool has_a_path(const Drawing& drawing, const testgen::Tag& tag) {
  return std::ranges::any_of(tag.actions, [&](size_t action) {
    return action == start_action || action == first_step(drawing) || !drawing.why_no_path(edge_of(action));
  });
}

bool may_be_met(const Drawing& drawing, const testgen::Tag& tag) {
  return std::ranges::any_of(tag.actions, [&](size_t action) {
    return action == start_action || action == first_step(drawing) || !drawing.is_dead[edge_of(action)];
  });
}

bool lies_behind_a_jump(const Drawing& drawing, const testgen::Tag& tag, testgen::Cover cover) {
  for (size_t index = 0; index < drawing.vertices.size(); ++index) {
    const graphwalker::Vertex& vertex = drawing.vertices[index];
    const bool has_tag = cover == testgen::Cover::Vertices ? vertex.title == tag.name
                                                           : std::ranges::count(vertex.requirements, tag.name) > 0;
    if (has_tag && drawing.is_on_a_path[drawing.group_of[index]]) return true;
  }
  return false;
}

}  // namespace

void add_drawing(const Drawing& drawing, testgen::Options& options) {
  const auto place_of = [&](size_t vertex) { return static_cast<uint32_t>(drawing.group_of[vertex] + 1); };
  const auto before_start = static_cast<uint32_t>(drawing.groups.size() + 1);
  options.sets_first_step_apart = drawing.start_edge && (options.cover == testgen::Cover::Vertices ||
                                                         options.cover == testgen::Cover::Requirements);
  options.sketch.push_back({start_action, 0, drawing.start_vertex ? place_of(*drawing.start_vertex) : before_start});
  for (size_t index = 0; index < drawing.edges.size(); ++index) {
    const DrawnEdge& edge = drawing.edges[index];
    const auto action = static_cast<uint32_t>(action_of(index));
    if (index == drawing.start_edge) {
      const auto first = options.sets_first_step_apart ? static_cast<uint32_t>(first_step(drawing)) : action;
      options.sketch.push_back({first, before_start, place_of(edge.target)});
    }
    if (edge.source && !drawing.is_dead[index])
      options.sketch.push_back({action, place_of(*edge.source), place_of(edge.target)});
  }
  if (options.cover == testgen::Cover::Requirements) options.tags = requirement_tags(drawing);
  if (options.cover != testgen::Cover::Vertices) return;
  for (std::vector<size_t>& visitors : visitors_of(drawing)) {
    options.tags.push_back({drawing.vertices[options.tags.size()].title, std::move(visitors)});
  }
}

std::vector<NamedGoal> list_impossible(const Drawing& drawing, const testgen::Planner& planner, testgen::Cover cover) {
  std::vector<size_t> never_enabled = planner.never_enabled();
  if (!planner.saw_everything())
    std::erase_if(never_enabled, [&](size_t action) { return !drawing.is_dead[edge_of(action)]; });
  std::vector<bool> is_reached(drawing.groups.size());
  if (drawing.start_vertex) is_reached[drawing.group_of[*drawing.start_vertex]] = true;
  for (size_t edge = 0; edge < drawing.edges.size(); ++edge) {
    if (!std::ranges::binary_search(never_enabled, action_of(edge)))
      is_reached[drawing.group_of[drawing.edges[edge].target]] = true;
  }
  std::vector<NamedGoal> impossible;
  for (const size_t action : never_enabled) {
    const DrawnEdge& edge = drawing.edges[edge_of(action)];
    if (const auto why = drawing.why_no_path(edge_of(action))) {
      impossible.push_back({edge.title, *why});
    } else {
      impossible.push_back({edge.title, is_reached[drawing.group_of[*edge.source]]
                                            ? fmt::format("its guard is never true: {}", edge.guard)
                                            : fmt::format("no path to its source, {}, gets past the guards",
                                                          drawing.vertices[*edge.source].title)});
    }
  }
  for (const testgen::Tag& tag : planner.unmet_tags()) {
    if (cover == testgen::Cover::Actions || (may_be_met(drawing, tag) && !planner.saw_everything())) continue;
    impossible.push_back({tag.name, has_a_path(drawing, tag) ? "no path to it gets past the guards"
                                    : lies_behind_a_jump(drawing, tag, cover)
                                        ? "only a jump leads to it, and no edge leaves it to jump for"
                                        : "no path leads to it"});
  }
  return impossible;
}

std::vector<NamedGoal> list_hidden(const Drawing& drawing, const testgen::Planner& planner) {
  std::vector<NamedGoal> hidden;
  for (const testgen::Tag& tag : planner.unmet_tags()) {
    if (planner.cut_short() && may_be_met(drawing, tag))
      hidden.push_back({tag.name, "no way to it lies in what was explored"});
  }
  return hidden;
}

std::vector<Visit> list_visits(const Drawing& drawing, const testgen::Walk& walk) {
  std::vector<Visit> visits;
  const auto visit = [&](const graphwalker::Element& element) {
    visits.push_back({element.id, element.name, drawing.models[element.model].name});
  };
  std::optional<size_t> here = drawing.start_vertex;
  if (here) visit(drawing.vertices[*here]);
  for (const StepId step : std::span(walk).subspan(1)) {
    const DrawnEdge& edge = drawing.edges[edge_of(number_of(step))];
    if (here) {
      for (const size_t vertex : drawing.jump(*here, *edge.source)) visit(drawing.vertices[vertex]);
    }
    visit(edge);
    visit(drawing.vertices[edge.target]);
    here = edge.target;
  }
  return visits;
}

}  // namespace vervet::cli
