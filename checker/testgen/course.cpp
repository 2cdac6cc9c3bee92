#include "testgen/course.hpp"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>

namespace vervet::testgen {
namespace {

using Digraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                   boost::no_property, Node, EdgeId>;

Digraph digraph_of(const Course& course) {
  const auto ends_of = [&course](EdgeId edge) { return std::pair(course.source[edge], course.target[edge]); };
  const auto ends_from = [&](EdgeId first) {
    return boost::make_transform_iterator(boost::counting_iterator<EdgeId>(first), ends_of);
  };
  return {boost::edges_are_sorted, ends_from(0), ends_from(course.edges()), course.nodes(), course.edges()};
}

struct DepthRecorder : boost::default_bfs_visitor {
  Course* course;

  void tree_edge(Digraph::edge_descriptor edge, const Digraph& graph) const {
    course->depth[target(edge, graph)] = course->depth[source(edge, graph)] + 1;
    course->parent[target(edge, graph)] = get(boost::edge_index, graph, edge);
  }
};

}  // namespace

void Course::add_edge(Node to, StepId by) {
  source.push_back(nodes());
  target.push_back(to);
  step.push_back(by);
}

void Course::use_labels_as_goals(uint32_t count) {
  goals = count;
  first_goal.clear();
}

void Course::close_label() {
  const auto end = static_cast<uint32_t>(label_goals.size());
  widest_label = std::max(widest_label, end - first_goal.back());
  first_goal.push_back(end);
}

std::vector<uint32_t> Course::strong_components() const {
  std::vector<uint32_t> components(nodes());
  const Digraph graph = digraph_of(*this);
  boost::strong_components(graph,
                           boost::make_iterator_property_map(components.begin(), get(boost::vertex_index, graph)));
  return components;
}

void Course::measure_depths() {
  const Digraph graph = digraph_of(*this);
  depth.assign(nodes(), none);
  parent.assign(nodes(), none);
  depth[root] = 0;
  std::vector<boost::default_color_type> colours(nodes());
  boost::queue<Node> queue;
  boost::breadth_first_search(graph, root, queue, DepthRecorder{{}, this}, colours.data());
}

EdgeId Course::find(Node node, StepId by) const {
  const auto end = step.begin() + first_edge[node + 1];
  const auto found = std::lower_bound(step.begin() + first_edge[node], end, by);
  return found != end && *found == by ? static_cast<EdgeId>(found - step.begin()) : none;
}

void Course::append_walk_to(EdgeId edge, Tour& tour) const {
  tour.resize(tour.size() + reach(edge) + 1);
  for (auto place = tour.rbegin(); edge != none; edge = parent[source[edge]]) *place++ = edge;
}

uint64_t Course::cost(const Tour& tour) const {
  const auto starts = static_cast<uint64_t>(std::ranges::count_if(tour, [&](EdgeId edge) { return is_start(edge); }));
  return starts == 0 ? 0 : tour.size() - starts + ((starts - 1) * restart_cost);
}

std::vector<EdgeId> Course::nearest_edges() const {
  std::vector<EdgeId> nearest(goals, none);
  for (EdgeId edge = 0; edge < edges(); ++edge) {
    for (const GoalId goal : goals_of(edge)) {
      if (nearest[goal] == none || reach(edge) < reach(nearest[goal])) nearest[goal] = edge;
    }
  }
  return nearest;
}

}  // namespace vervet::testgen
