#include "frontend/graphwalker/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <tuple>

#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

constexpr size_t most_candidates = 30;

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

/// A title is the name alone where that is enough. Otherwise the model's name, the id or both are added.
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

/// A start at the first vertex that passes the test, or else with the first edge that does.
template <class Test>
std::optional<Start> find_start(const Drawing& drawing, const Test& test) {
  if (const auto vertex = std::ranges::find_if(drawing.vertices, test); vertex != drawing.vertices.end())
    return Start{std::nullopt, static_cast<size_t>(vertex - drawing.vertices.begin())};
  if (const auto edge = std::ranges::find_if(drawing.edges, test); edge != drawing.edges.end())
    return Start{static_cast<size_t>(edge - drawing.edges.begin()), edge->target};
  return std::nullopt;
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
Start named_start(const Drawing& drawing, const std::string& wanted) {
  const auto has_title = [&](const Element& element) { return element.title == wanted; };
  if (const auto start = find_start(drawing, has_title)) return *start;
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
    if (const auto start = find_start(drawing, is_meant)) return *start;
  }
  const std::vector<std::string> candidates = start_candidates(drawing);
  const std::string guess = suggest(wanted, candidates);
  throw InputError(Location{drawing.models[0].span.file->path()},
                   fmt::format("--start-element {}: there is no such vertex or edge", wanted),
                   guess.empty() ? "the candidates are " + in_words(candidates, most_candidates) : guess);
}

void add_start(Drawing& drawing, Start start, const std::vector<std::vector<size_t>>& next_groups) {
  drawing.starts.push_back(start);
  std::vector pending{drawing.group_of[start.vertex]};
  while (!pending.empty()) {
    const size_t group = pending.back();
    pending.pop_back();
    if (drawing.is_on_a_path[group]) continue;
    drawing.is_on_a_path[group] = true;
    pending.insert(pending.end(), next_groups[group].begin(), next_groups[group].end());
  }
}

/// GraphWalker goes on to each model that has a start. That is needed only where no path leads to the start.
void find_starts(Drawing& drawing, const std::string& wanted) {
  const Location file{drawing.models[0].span.file->path()};
  if (drawing.vertices.empty()) throw InputError(file, "the drawing has no vertex to start at");
  std::vector<std::vector<size_t>> next_groups(drawing.groups.size());
  for (const DrawnEdge& edge : drawing.edges) {
    if (edge.source) next_groups[drawing.group_of[*edge.source]].push_back(drawing.group_of[edge.target]);
  }
  drawing.is_on_a_path.resize(drawing.groups.size());
  if (!wanted.empty()) add_start(drawing, named_start(drawing, wanted), next_groups);
  for (const DrawnModel& model : drawing.models) {
    const bool is_replaced = !wanted.empty() && drawing.vertices[drawing.starts[0].vertex].model == model.model;
    if (model.start_id.empty() || is_replaced) continue;
    const auto start = find_start(
        drawing, [&](const Element& element) { return element.model == model.model && element.id == model.start_id; });
    if (!start) continue;
    const bool has_a_path =
        start->edge ? !drawing.why_no_path(*start->edge) : drawing.is_on_a_path[drawing.group_of[start->vertex]];
    if (!has_a_path) add_start(drawing, *start, next_groups);
  }
  if (!drawing.starts.empty()) return;
  throw InputError(
      file, "the drawing has no usable start element",
      "name one with --start-element; the candidates are " + in_words(start_candidates(drawing), most_candidates));
}

/// A source that holds only the scripts of a file, each on one line and at the place where it begins in the file.
void embed_scripts(const SourceFile& file, std::vector<ScriptText*> scripts, std::deque<SourceFile>& sources) {
  std::ranges::stable_sort(scripts, {}, [](const ScriptText* own) { return std::tie(own->line, own->column); });
  std::string text;
  size_t line = 1;
  size_t column = 1;
  for (ScriptText* script : scripts) {
    for (; line < script->line; ++line, column = 1) text += '\n';
    for (; column < script->column; ++column) text += ' ';
    // The parser would drop the CR of a CRLF, and its offsets would no longer be those of this copy.
    std::ranges::replace(script->text, '\r', '\n');
    script->span.begin = static_cast<uint32_t>(text.size());
    for (const char c : script->text) text += c == '\n' || c == '\0' ? ' ' : c;
    script->span.end = static_cast<uint32_t>(text.size());
    column += count_characters(script->text);
  }
  const SourceFile& source = sources.emplace_back(file.path(), text);
  for (ScriptText* script : scripts) script->span.file = &source;
}

void embed_all_scripts(Drawing& drawing, std::deque<SourceFile>& sources) {
  std::map<const SourceFile*, std::vector<ScriptText*>> scripts_of;
  const auto add_actions = [&](Element& element) {
    for (ScriptText& script : element.actions) scripts_of[element.span.file].push_back(&script);
    for (ScriptText& script : element.test_values) scripts_of[element.span.file].push_back(&script);
  };
  std::ranges::for_each(drawing.models, add_actions);
  std::ranges::for_each(drawing.vertices, add_actions);
  std::ranges::for_each(drawing.edges, add_actions);
  for (DrawnEdge& edge : drawing.edges) scripts_of[edge.span.file].push_back(&edge.guard);
  for (auto& [file, scripts] : scripts_of) embed_scripts(*file, std::move(scripts), sources);
}

}  // namespace

void Drawing::finish(const std::string& start_element, std::deque<SourceFile>& embedded_sources) {
  drop_blocked(*this);
  give_titles(models, models);
  give_titles(vertices, models);
  give_titles(edges, models);
  join_models(*this);
  find_starts(*this, start_element);
  embed_all_scripts(*this, embedded_sources);
}

std::optional<size_t> Drawing::start_with(size_t edge) const {
  const auto found = std::ranges::find(starts, std::optional(edge), &Start::edge);
  return found == starts.end() ? std::nullopt : std::optional(static_cast<size_t>(found - starts.begin()));
}

std::vector<size_t> Drawing::jumps_between(size_t from, size_t to) const {
  if (from == to) return {};
  if (vertices[from].model != vertices[to].model) return {to};
  const auto is_elsewhere = [&](size_t vertex) { return vertices[vertex].model != vertices[to].model; };
  return {*std::ranges::find_if(group_around(to), is_elsewhere), to};
}

double read_weight(std::string_view text) {
  double weight = 0;
  std::from_chars(text.data(), text.data() + text.size(), weight);
  return weight > 0 && weight <= 1 ? weight : 0;
}

std::vector<uint32_t> Drawing::edge_weights() const {
  constexpr double scale = 10'000;
  std::vector<uint32_t> weights(edges.size(), 1);
  if (std::ranges::count(edges, 0.0, &DrawnEdge::weight) == std::ssize(edges)) return weights;
  // The last entry is for the edges without a source.
  std::vector<double> left(vertices.size() + 1, 1);
  std::vector<double> sharing(left.size());
  for (const DrawnEdge& edge : edges) {
    left[edge.source.value_or(vertices.size())] -= edge.weight;
    if (edge.weight == 0) ++sharing[edge.source.value_or(vertices.size())];
  }
  std::ranges::transform(edges, weights.begin(), [&](const DrawnEdge& edge) {
    const size_t source = edge.source.value_or(vertices.size());
    const double chance = edge.weight > 0 ? edge.weight : left[source] / sharing[source];
    return static_cast<uint32_t>(std::max(1.0, std::round(chance * scale)));
  });
  return weights;
}

std::optional<std::string> Drawing::why_no_path(size_t edge) const {
  const std::optional<size_t> source = edges[edge].source;
  if (start_with(edge) || (source && is_on_a_path[group_of[*source]])) return std::nullopt;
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
