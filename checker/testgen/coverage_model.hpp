// Explores a System, and lays out one cover of it as a CoverageGraph. goal_labels.cpp says which goals each edge meets.
#pragma once

#include <deque>
#include <map>

#include "search/search.hpp"
#include "system/verdict.hpp"
#include "testgen/combinations.hpp"
#include "testgen/coverage_graph.hpp"
#include "testgen/declared_goals.hpp"

namespace vervet::testgen {

class CoverageModel {
 public:
  CoverageModel(const System& model, Options wanted, Budget& limits);

  /// Loads the state that a node other than the root stands for.
  void load_state(Node node, Word* state) const;
  bool hit_limit() const { return explored_.hit_limit; }
  const std::vector<CutCount>& cuts() const { return explored_.cuts; }
  /// Whether a declared goal is left out of the count if no walk meets it.
  bool is_excused(uint32_t goal) const;
  bool is_forbidden(EdgeId edge) const {
    return graph.label[edge] < is_forbidden_label.size() && is_forbidden_label[graph.label[edge]];
  }
  std::string describe(GoalId goal, const std::function<void(Value&)>& rewrite) const;

  const System& system;
  const Options options;
  Budget& budget;
  CoverageGraph graph;
  /// For each goal, the edge nearest to a start that meets it, or `none`.
  std::vector<EdgeId> nearest;
  std::optional<Violated> error;
  std::optional<std::string> cut_short;
  /// Where part of the model is hidden, the fewest steps of a walk that goes there.
  std::optional<uint32_t> steps_to_hidden;
  /// For each action, whether an explored state enables it.
  std::vector<bool> is_enabled;

  const DeclaredGoals declared;
  /// For each declared goal, the fewest steps of a walk that meets it, or `none`.
  std::vector<uint32_t> steps_to_declared;
  /// In a cover of declared goals, the declared goal that each goal of the graph is.
  std::vector<uint32_t> declared_as;
  /// For each label of such a cover, whether its edges are forbidden steps. Those meet no goal that another edge can.
  std::vector<bool> is_forbidden_label;

 private:
  void reserve_memory(uint64_t nodes, uint64_t edges);
  void explore_states();
  void copy_graph();
  void inspect_open_states();
  std::vector<Word> state_at(Node node) const;

  void label_edges();
  std::vector<MetGoals> label_with_marks();
  std::vector<MetGoals> label_with_mutants();
  MetGoals marked_by(EdgeId edge) const;
  void prefer_allowed_steps(std::vector<MetGoals>& labels);
  void count_declared_goals(std::vector<MetGoals> labels);
  std::vector<uint32_t> classify_states() const;
  void label_states();
  void label_transitions();
  void label_pairs();
  void label_combinations();

  std::deque<MemoryReservation> reservations_;
  Exploration explored_;
  /// For `pairs`, each node's node in the graph of states. There, a node is its state's id plus one.
  std::vector<Node> state_node_;
  /// For `pairwise`. The key is an action's index.
  std::map<size_t, Combinations> combinations_;
};

}  // namespace vervet::testgen
