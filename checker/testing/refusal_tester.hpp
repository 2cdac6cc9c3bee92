// Sends every forbidden request once in each state that a cover comes to. So each condition of each guard is false on
// its own in some request, wherever a reachable state allows that.
#pragma once

#include "testing/lazy_state_graph.hpp"
#include "testing/session.hpp"

namespace vervet::testing {

class RefusalTester {
 public:
  RefusalTester(const ModelSignature& signature, Session& session, Budget& budget);

  /// Tries those that are left in the model's present state. Returns false if the program moved on meanwhile.
  bool try_here();

  /// It leaves so many of the session's steps to the cover, and notes if that keeps a request back.
  uint64_t reserved_steps = 0;
  bool ran_out_of_steps = false;

 private:
  /// Returns false if the program moved on.
  bool send(StepId step);

  const ModelSignature& signature_;
  Session& session_;
  Budget& budget_;
  StateNumbering states_;
  /// For each state, the next step to look at.
  BigVector<uint32_t> next_;
  /// For each state, the steps that wait for a run in which their members have ids, such as a token after its logout.
  std::map<NodeId, std::set<StepId>> waiting_;
};

}  // namespace vervet::testing
