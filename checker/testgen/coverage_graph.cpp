#include "testgen/coverage_graph.hpp"

#include <algorithm>

namespace vervet::testgen {

void CoverageGraph::add_edge(Node to, StepId by) {
  Digraph::add_edge(to);
  step.push_back(by);
}

void CoverageGraph::use_labels_as_goals(uint32_t count) {
  goals = count;
  first_goal.clear();
}

void CoverageGraph::close_label() {
  const auto end = static_cast<uint32_t>(label_goals.size());
  most_goals_per_edge = std::max(most_goals_per_edge, end - first_goal.back());
  first_goal.push_back(end);
}

void CoverageGraph::measure_depths(const Budget& budget) {
  ShortestPathTree tree = shortest_path_tree(*this, root, &budget.stop_flag());
  depth = std::move(tree.depth);
  parent = std::move(tree.parent);
}

CoverageGraph CoverageGraph::contracted(const std::vector<Node>& class_of, std::vector<EdgeId>& originals) const {
  std::vector<std::vector<EdgeId>> leaving(std::ranges::max(class_of) + size_t{1});
  for (EdgeId edge = 0; edge < edges(); ++edge) {
    const Node from = class_of[source[edge]];
    if (is_usable(edge) && from != class_of[target[edge]]) leaving[from].push_back(edge);
  }
  CoverageGraph quotient;
  for (const std::vector<EdgeId>& own : leaving) {
    for (const EdgeId edge : own) quotient.add_edge(class_of[target[edge]], step[edge]);
    originals.insert(originals.end(), own.begin(), own.end());
    quotient.close_node();
  }
  return quotient;
}

EdgeId CoverageGraph::find(Node node, StepId by) const {
  const auto end = step.begin() + first_edge[node + 1];
  const auto found = std::lower_bound(step.begin() + first_edge[node], end, by);
  return found != end && *found == by ? static_cast<EdgeId>(found - step.begin()) : none;
}

void CoverageGraph::append_walk_to(EdgeId edge, Tour& tour) const {
  tour.resize(tour.size() + reach(edge) + 1);
  for (auto place = tour.rbegin(); edge != none; edge = parent[source[edge]]) *place++ = edge;
}

uint64_t CoverageGraph::cost(const Tour& tour) const {
  const auto starts = static_cast<uint64_t>(std::ranges::count_if(tour, [&](EdgeId edge) { return is_start(edge); }));
  return starts == 0 ? 0 : tour.size() - starts + ((starts - 1) * restart_cost);
}

std::vector<EdgeId> CoverageGraph::nearest_edges() const {
  const auto keep_nearer = [&](EdgeId& kept, EdgeId edge) {
    if (kept == none || std::pair(reach(edge), edge) < std::pair(reach(kept), kept)) kept = edge;
  };
  std::vector<EdgeId> of_label(labels(), none);
  for (EdgeId edge = 0; edge < edges(); ++edge) {
    if (label[edge] != none) keep_nearer(of_label[label[edge]], edge);
  }
  if (first_goal.empty()) return of_label;
  std::vector<EdgeId> nearest(goals, none);
  std::erase(of_label, none);
  for (const EdgeId edge : of_label) {
    for (const GoalId goal : goals_of(edge)) keep_nearer(nearest[goal], edge);
  }
  return nearest;
}

}  // namespace vervet::testgen
