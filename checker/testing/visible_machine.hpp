// An explored model as a tester sees it: requests go in, and results and the reported part of each state come out.
// A program that is sent a forbidden request is taken to refuse it if it supports that, and else to ignore it.
#pragma once

#include "testgen/planner.hpp"
#include "testing/system_under_test.hpp"

namespace vervet::testing {

class VisibleMachine {
 public:
  /// One way in which a state answers a request.
  struct Move {
    /// The first step with the same arguments. Where those are not all fixed and sent, it is a number past the steps.
    uint32_t request = 0;
    /// Numbers the result and the `observed` arguments. It is 0 if there are none.
    uint32_t reply = 0;
    /// This is `none` if the step is cut, or was not explored.
    testgen::EdgeId edge = testgen::none;
    /// Whether the edge is the only way.
    bool is_predictable = true;
  };

  /// The planner has a cover of transitions, and `sut` knows the visible part of a state.
  VisibleMachine(const System& system, const testgen::Planner& planner, SystemUnderTest& sut, Budget& budget);

  /// They are in the order of their requests.
  std::span<const Move> moves_of(testgen::Node node) const {
    return {moves_.data() + first_move_[node], moves_.data() + first_move_[node + 1]};
  }
  /// Returns null if the request is forbidden there.
  const Move* find(testgen::Node node, uint32_t request) const;
  /// Whether the request may be sent where it is forbidden.
  bool may_be_refused(uint32_t request) const;

  bool look_alike(testgen::Node a, testgen::Node b) const { return look_[a] == look_[b]; }
  /// Whether it is known that no requests tell the two apart.
  bool are_equivalent(testgen::Node a, testgen::Node b) const { return class_[a] == class_[b]; }
  /// The nodes that look like this one, and are not known to be equivalent to it.
  std::vector<testgen::Node> lookalikes_of(testgen::Node node) const;
  bool has_lookalikes(testgen::Node node) const { return is_ambiguous_[look_[node]]; }
  /// Those of the variables whose values vary, and make no difference to any reply.
  std::vector<std::string> unrevealed_among(const std::vector<std::string>& variables) const;

  const testgen::CoverageGraph& graph;
  const bool has_refusals;

 private:
  void add_moves();
  void find_equivalent_states();
  const Word* state_of(testgen::Node node) const { return states_.data() + (node * system_.signature().words()); }

  const System& system_;
  Budget& budget_;
  testgen::MemoryReservation reservation_;
  std::vector<Word> states_;
  std::vector<Move> moves_;
  std::vector<size_t> first_move_{0};
  /// For each node, a number for its visible part, and one for its class of equivalent states.
  std::vector<uint32_t> look_;
  std::vector<uint32_t> class_;
  /// For each visible part, its nodes, and whether they are in several classes.
  std::vector<std::vector<testgen::Node>> nodes_with_look_;
  std::vector<bool> is_ambiguous_;
};

}  // namespace vervet::testing
