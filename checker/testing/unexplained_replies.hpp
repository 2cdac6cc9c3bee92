// A reply that fits no state is no failure if the program may have passed an assumption, beyond which the model says
// nothing. Where an assumption bounds a spontaneous action, that would excuse any fault at all. So a test holds only if
// each such reply looks like that of a program which has passed it. No other reply proves a fault, since the program
// may have passed the assumption and come back unseen.
#pragma once

#include <map>
#include <set>

#include "testing/lazy_state_graph.hpp"
#include "testing/session.hpp"

namespace vervet::testing {

/// Whether the two have, in the same place, values that no one type has both of, such as a number and a string.
bool differ_in_kind(const boost::json::value& expected, const boost::json::value& actual);

class UnexplainedReplies {
 public:
  UnexplainedReplies(const System& system, SystemUnderTest& sut) : system_(system), sut_(sut) {}

  /// `reply` is the last one that the system under test gave, to a request in the state `source`.
  void add(const Unexplained& reply, NodeId source, StateNumbering& visited);
  void note_fitting_reply(NodeId source, StepId step);
  void note_spontaneous_step(const Word* source, const Word* target);
  /// Why the test cannot hold. `ran` says of each action whether some reply to it fitted.
  std::optional<std::string> why_incomplete(const std::vector<bool>& ran) const;

 private:
  /// What has become of one request in one state, since its first unexplained reply.
  struct Tries {
    uint32_t unexplained = 0;
    bool has_fitted = false;
    std::string words;
  };

  uint64_t key_of(NodeId source, StepId step) const;
  bool fits_a_visited_state(StateNumbering& visited);
  std::optional<std::string> first_suspect(const std::vector<bool>& ran) const;

  const System& system_;
  SystemUnderTest& sut_;
  /// Each of these three has the words for a reply. A program beyond an assumption is in no state that was visited.
  std::optional<std::string> in_a_visited_state_;
  std::map<size_t, std::string> by_action_;
  std::map<std::string, std::string> by_variable_;
  std::map<uint64_t, Tries> by_transition_;
  /// The variables that spontaneous steps have changed.
  std::set<std::string> changing_;
};

}  // namespace vervet::testing
