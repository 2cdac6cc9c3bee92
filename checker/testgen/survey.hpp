// Explores a System, and lays out one cover of it as a Course.
#pragma once

#include <deque>

#include "search/search.hpp"
#include "system/verdict.hpp"
#include "testgen/course.hpp"
#include "testgen/cover.hpp"

namespace vervet::testgen {

class Survey {
 public:
  Survey(const System& model, Options wanted, Budget& limits);

  /// The state that a node other than the root stands for.
  void load_state(Node node, Word* state) const;
  bool hit_limit() const { return found_.hit_limit; }
  std::string describe(GoalId goal, const std::function<void(Value&)>& rewrite) const;

  const System& system;
  const Options options;
  Budget& budget;
  Course course;
  /// For each goal.
  std::vector<EdgeId> nearest;
  std::optional<Violated> error;
  std::optional<std::string> cut_short;
  /// Where part of the model is hidden, the fewest steps of a walk that goes there.
  std::optional<uint32_t> steps_to_hidden;
  /// The sketch, if there is one, with the same goals.
  std::optional<Course> sketch;
  std::vector<uint64_t> fired;
  std::vector<Tag> unmet_tags;

 private:
  /// An action, two of its parameters, and the ranks of their values.
  using ArgumentPair = std::array<uint32_t, 5>;

  void claim_room(uint64_t nodes, uint64_t edges);
  void explore_states();
  void copy_graph();
  void inspect_open_states();

  void label_edges();
  std::vector<uint32_t> classify_states() const;
  void label_states();
  void label_transitions();
  void label_pairs();
  void label_tags(std::vector<Tag> tags);
  void label_argument_pairs();
  void draw_sketch();
  std::vector<Word> state_at(Node node) const;

  std::deque<Charge> charges_;
  Exploration found_;
  /// For `pairs`. Otherwise a node is its state's id plus one.
  std::vector<Node> plain_node_;
  std::vector<std::string> tag_names_;
  std::vector<ArgumentPair> argument_pairs_;
};

}  // namespace vervet::testgen
