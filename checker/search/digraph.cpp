#include "search/digraph.hpp"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/iterator/counting_iterator.hpp>

#include "support/budget.hpp"

namespace vervet {
namespace bgl {

/// Models Boost.Graph's IncidenceGraph and VertexListGraph. Every algorithm asks for the edges of each node that it
/// visits, so that is where the stop flag is polled.
struct View {
  using vertex_descriptor = Digraph::Node;
  using edge_descriptor = Digraph::EdgeId;
  using vertex_iterator = boost::counting_iterator<uint32_t>;
  using out_edge_iterator = boost::counting_iterator<uint32_t>;
  using vertices_size_type = uint32_t;
  using degree_size_type = uint32_t;
  using directed_category = boost::directed_tag;
  using edge_parallel_category = boost::allow_parallel_edge_tag;
  struct traversal_category : boost::incidence_graph_tag, boost::vertex_list_graph_tag {};

  static vertex_descriptor null_vertex() { return Digraph::none; }

  const Digraph* graph = nullptr;
  const std::atomic<bool>* stop = nullptr;
};

using Numbers = std::pair<boost::counting_iterator<uint32_t>, boost::counting_iterator<uint32_t>>;

Numbers out_edges(Digraph::Node node, const View& view) {
  throw_if_set(view.stop);
  return {view.graph->first_edge[node], view.graph->first_edge[node + 1]};
}
uint32_t out_degree(Digraph::Node node, const View& view) { return view.graph->edges_of(node).size(); }
Digraph::Node source(Digraph::EdgeId edge, const View& view) { return view.graph->source[edge]; }
Digraph::Node target(Digraph::EdgeId edge, const View& view) { return view.graph->target[edge]; }
Numbers vertices(const View& view) { return {0U, view.graph->nodes()}; }
uint32_t num_vertices(const View& view) { return view.graph->nodes(); }

struct TreeRecorder : boost::default_bfs_visitor {
  ShortestPathTree* tree;

  void tree_edge(Digraph::EdgeId edge, const View& view) const {
    tree->depth[target(edge, view)] = tree->depth[source(edge, view)] + 1;
    tree->parent[target(edge, view)] = edge;
  }
};

}  // namespace bgl

ShortestPathTree shortest_path_tree(const Digraph& graph, Digraph::Node root, const std::atomic<bool>* stop) {
  ShortestPathTree tree;
  tree.depth.assign(graph.nodes(), Digraph::none);
  tree.parent.assign(graph.nodes(), Digraph::none);
  tree.depth[root] = 0;
  std::vector<boost::default_color_type> colours(graph.nodes());
  boost::queue<Digraph::Node> queue;
  boost::breadth_first_search(bgl::View{&graph, stop}, root, queue, bgl::TreeRecorder{{}, &tree}, colours.data());
  return tree;
}

std::vector<uint32_t> strong_components(const Digraph& graph, const std::atomic<bool>* stop) {
  std::vector<uint32_t> components(graph.nodes());
  boost::strong_components(bgl::View{&graph, stop}, components.data(),
                           boost::vertex_index_map(boost::typed_identity_property_map<uint32_t>()));
  return components;
}

}  // namespace vervet
