#include "testgen/min_cost_flow.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "support.hpp"
#include "testgen/exact_tour.hpp"
#include "testgen/postman_tour.hpp"

using namespace vervet;
using namespace vervet::testgen;

namespace {

uint32_t below(test_support::Dice& dice, uint32_t limit) {
  return static_cast<uint32_t>(dice.below(static_cast<int>(limit)));
}

/// A flow is the cheapest exactly if it cannot be changed around a cycle at a gain (Bellman and Ford).
bool has_a_cheaper_cycle(const Network& solved, const Network& given) {
  std::vector<int64_t> distance(solved.supply.size());
  bool has_changed = true;
  const auto relax = [&](uint32_t from, uint32_t to, int64_t cost) {
    has_changed |= distance[from] + cost < distance[to];
    distance[to] = std::min(distance[to], distance[from] + cost);
  };
  for (size_t round = 0; round <= distance.size() && has_changed; ++round) {
    has_changed = false;
    for (size_t i = 0; i < solved.arcs.size(); ++i) {
      const Network::Arc& arc = solved.arcs[i];
      relax(arc.from, arc.to, arc.cost);
      if (arc.flow > given.arcs[i].flow) relax(arc.to, arc.from, -int64_t{arc.cost});
    }
  }
  return has_changed;
}

/// Each edge that a walk can take is a goal.
CoverageGraph random_graph(test_support::Dice& dice) {
  const uint32_t states = 1 + below(dice, 7);
  CoverageGraph graph;
  for (Node node = 0; node <= states; ++node) {
    for (uint32_t left = below(dice, 3) + (node == root ? 1 : 0); left > 0; --left)
      graph.add_edge(1 + below(dice, states), {});
    graph.close_node();
  }
  graph.measure_depths(Budget());
  graph.restart_cost = dice.pick(std::array<uint64_t, 4>{0, 1, 10, 1'000'000'000});
  uint32_t goals = 0;
  for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
    graph.label.push_back(graph.is_usable(edge) && !graph.is_start(edge) ? goals++ : none);
  }
  graph.use_labels_as_goals(goals);
  return graph;
}

}  // namespace

TEST_CASE("flows on random networks are feasible, and none is cheaper") {
  Budget budget;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    test_support::Dice dice(seed);
    const uint32_t nodes = 2 + below(dice, 60);
    Network given(nodes);
    for (uint32_t node = 0; node < nodes; ++node) given.add_arc(node, (node + 1) % nodes, below(dice, 30));
    for (uint32_t left = below(dice, 4 * nodes); left > 0; --left) {
      const uint32_t from = below(dice, nodes);
      const uint32_t to = below(dice, nodes);
      const uint32_t cost = below(dice, 4);
      given.add_arc(from, to, cost, below(dice, 3));
    }
    given.supply[below(dice, nodes)] += 5;
    given.supply[below(dice, nodes)] -= 5;
    Network solved = given;
    uint64_t cost = solved.solve(budget);
    std::vector<int64_t> left = given.supply;
    for (size_t i = 0; i < solved.arcs.size(); ++i) {
      const Network::Arc& arc = solved.arcs[i];
      REQUIRE(arc.flow >= given.arcs[i].flow);
      left[arc.from] -= arc.flow;
      left[arc.to] += arc.flow;
      cost -= uint64_t{arc.flow} * arc.cost;
    }
    CHECK(cost == 0);
    CHECK(left == std::vector<int64_t>(nodes));
    CHECK_FALSE(has_a_cheaper_cycle(solved, given));
  }
}

TEST_CASE("the postman meets any demand, and alone is optimal where every edge is demanded") {
  Budget budget;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    test_support::Dice dice(seed);
    const CoverageGraph graph = random_graph(dice);
    const bool wants_all = seed % 2 == 0;
    Demand demand(graph);
    OpenGoals open(graph.goals);
    for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
      if (graph.label[edge] != none) demand.take[edge] = open[graph.label[edge]] = wants_all || dice.one_in(2);
    }
    if (std::ranges::count(open, true) == 0) continue;
    const PostmanFlow flow = solve_postman_flow(graph, demand, graph.restart_cost, budget);
    const Tour tour = postman_tour(graph, demand, flow, budget);
    const ExactResult best = search_exactly(graph, open, UINT64_MAX, budget);
    REQUIRE(best.tour);
    CHECK(flow.cost <= best.lower_bound);
    if (wants_all) CHECK(graph.cost(tour) == best.lower_bound);
    if (wants_all) CHECK(flow.cost == best.lower_bound);
    Node node = root;
    for (const EdgeId edge : tour) {
      REQUIRE((graph.is_start(edge) || graph.source[edge] == node));
      node = graph.target[edge];
      graph.meet(edge, open);
    }
    CHECK(std::ranges::count(open, true) == 0);
  }
}
