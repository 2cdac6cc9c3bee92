#include "frontend/graphwalker/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

std::string plain_name(const Element& element) { return element.name.empty() ? element.id : element.name; }

void drop_blocked(Drawing& drawing) {
  std::vector<size_t> new_index;
  size_t kept = 0;
  for (const Vertex& vertex : drawing.vertices) new_index.push_back(vertex.blocked ? kept : kept++);
  std::erase_if(drawing.edges, [&](const DrawnEdge& edge) {
    return edge.blocked || drawing.vertices[edge.target].blocked ||
           (edge.source && drawing.vertices[*edge.source].blocked);
  });
  std::erase_if(drawing.vertices, [](const Vertex& vertex) { return vertex.blocked; });
  for (DrawnEdge& edge : drawing.edges) {
    edge.target = new_index[edge.target];
    if (edge.source) edge.source = new_index[*edge.source];
  }
}

/// The name alone where that is enough, then with the model's name, then with the id too.
template <class Kind>
void give_titles(std::vector<Kind>& elements, const std::vector<DrawnModel>& models) {
  std::map<std::string, std::map<size_t, size_t>> uses;
  for (const Element& element : elements) ++uses[plain_name(element)][element.model];
  std::set<std::string> given;
  for (Element& element : elements) {
    const auto& by_model = uses[plain_name(element)];
    const bool needs_model = by_model.size() > 1 && !std::is_same_v<Kind, DrawnModel>;
    const std::string title = (needs_model ? models[element.model].title + "." : "") + plain_name(element) +
                              (by_model.at(element.model) > 1 ? "#" + element.id : "");
    element.title = title;
    for (int copy = 2; element.title.empty() || !given.insert(element.title).second; ++copy) {
      element.title = fmt::format("{}#{}", title, copy);
    }
  }
}

void join_models(Drawing& drawing) {
  std::map<std::string, std::set<size_t>> models_sharing;
  for (const Vertex& vertex : drawing.vertices) models_sharing[vertex.shared_state].insert(vertex.model);
  std::map<std::string, size_t> group_for;
  for (size_t index = 0; index < drawing.vertices.size(); ++index) {
    const std::string& label = drawing.vertices[index].shared_state;
    size_t group = drawing.groups.size();
    if (!label.empty() && models_sharing[label].size() > 1) group = group_for.emplace(label, group).first->second;
    drawing.groups.resize(std::max(drawing.groups.size(), group + 1));
    drawing.groups[group].push_back(index);
    drawing.group_of.push_back(group);
  }
}

/// Makes the first element that passes the start.
template <class Test>
bool start_at(Drawing& drawing, const Test& test) {
  if (const auto vertex = std::ranges::find_if(drawing.vertices, test); vertex != drawing.vertices.end()) {
    drawing.start_vertex = vertex - drawing.vertices.begin();
  } else if (const auto edge = std::ranges::find_if(drawing.edges, test); edge != drawing.edges.end()) {
    drawing.start_edge = edge - drawing.edges.begin();
  }
  return drawing.start_vertex || drawing.start_edge;
}

/// Edges without a source, then vertices that nothing leads to, then the other vertices.
std::vector<std::string> start_candidates(const Drawing& drawing) {
  std::vector<std::string> titles;
  std::vector<bool> is_entered(drawing.vertices.size());
  for (const DrawnEdge& edge : drawing.edges) {
    if (!edge.source) titles.push_back(edge.title);
    is_entered[edge.target] = true;
  }
  for (const bool entered : {false, true}) {
    for (size_t index = 0; index < is_entered.size(); ++index) {
      if (is_entered[index] == entered) titles.push_back(drawing.vertices[index].title);
    }
  }
  return titles;
}

/// As in GraphWalker, a name means the first model's element if that has one.
bool start_at_named(Drawing& drawing, const std::string& wanted) {
  if (start_at(drawing, [&](const Element& element) { return element.title == wanted; })) return true;
  for (size_t model = 0; model < drawing.models.size(); ++model) {
    std::vector<std::string> matches;
    const auto is_meant = [&](const Element& element) {
      return element.model == model && (element.name == wanted || element.id == wanted);
    };
    const auto note = [&](const Element& element) {
      if (is_meant(element)) matches.push_back(element.title);
    };
    std::ranges::for_each(drawing.vertices, note);
    std::ranges::for_each(drawing.edges, note);
    if (matches.size() > 1) {
      throw InputError(fmt::format("--start-element {}: {} have that name", wanted, counted(matches.size(), "element")),
                       "choose among " + in_words(matches));
    }
    if (start_at(drawing, is_meant)) return true;
  }
  return false;
}

void find_start(Drawing& drawing, const std::string& wanted) {
  if (!wanted.empty() && start_at_named(drawing, wanted)) return;
  for (const DrawnModel& model : drawing.models) {
    const auto is_start = [&](const Element& element) {
      return element.model == model.model && element.id == model.start_id;
    };
    if (wanted.empty() && !model.start_id.empty() && start_at(drawing, is_start)) return;
  }
  const Location file{drawing.models[0].span.file->path()};
  const std::vector<std::string> candidates = start_candidates(drawing);
  if (candidates.empty()) throw InputError(file, "the drawing has no vertex to start at");
  const std::string listed = "the candidates are " + in_words(candidates, 30);
  if (wanted.empty())
    throw InputError(file, "the drawing has no usable start element", "name one with --start-element; " + listed);
  const std::string guess = suggest(wanted, candidates);
  throw InputError(file, fmt::format("--start-element {}: there is no such vertex or edge", wanted),
                   guess.empty() ? listed : guess);
}

void follow_paths(Drawing& drawing) {
  std::vector<std::vector<size_t>> onward(drawing.groups.size());
  for (const DrawnEdge& edge : drawing.edges) {
    if (edge.source) onward[drawing.group_of[*edge.source]].push_back(drawing.group_of[edge.target]);
  }
  drawing.is_on_a_path.resize(onward.size());
  std::vector pending{
      drawing.group_of[drawing.start_edge ? drawing.edges[*drawing.start_edge].target : *drawing.start_vertex]};
  while (!pending.empty()) {
    const size_t group = pending.back();
    pending.pop_back();
    if (!drawing.is_on_a_path[group]) pending.insert(pending.end(), onward[group].begin(), onward[group].end());
    drawing.is_on_a_path[group] = true;
  }
}

}  // namespace

void Drawing::finish(const std::string& start_element) {
  drop_blocked(*this);
  give_titles(models, models);
  give_titles(vertices, models);
  give_titles(edges, models);
  join_models(*this);
  find_start(*this, start_element);
  follow_paths(*this);
}

std::vector<size_t> Drawing::jump(size_t from, size_t to) const {
  if (from == to) return {};
  if (vertices[from].model != vertices[to].model) return {to};
  const auto is_elsewhere = [&](size_t vertex) { return vertices[vertex].model != vertices[to].model; };
  return {*std::ranges::find_if(groups[group_of[to]], is_elsewhere), to};
}

std::optional<std::string> Drawing::why_no_path(size_t edge) const {
  const std::optional<size_t> source = edges[edge].source;
  if (edge == start_edge || (source && is_on_a_path[group_of[*source]])) return std::nullopt;
  if (!source) return "no path leads to it: it has no source, and is not the start";
  return fmt::format("no path leads to its source, {}", vertices[*source].title);
}

void VertexIds::add(Vertex vertex, Drawing& drawing) {
  if (!indices_.emplace(vertex.id, drawing.vertices.size()).second) {
    throw InputError(vertex.span.location(), fmt::format("two vertices of one model have the id '{}'", vertex.id));
  }
  drawing.vertices.push_back(std::move(vertex));
}

std::optional<size_t> VertexIds::find(const std::string& id) const {
  const auto found = indices_.find(id);
  return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

size_t VertexIds::target_of(const DrawnEdge& edge, const std::string& id) const {
  if (const auto target = find(id)) return *target;
  throw InputError(edge.span.location(),
                   fmt::format("the edge {} leads to '{}', which is no vertex of its model", plain_name(edge), id));
}

}  // namespace vervet::graphwalker
