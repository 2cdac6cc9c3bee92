// Covers a model that has spontaneous actions. The program may leave any route at any step, so each is planned from
// where the run is, and a step is given up once the program has kept it from happening many times in a row.
#pragma once

#include <unordered_map>

#include "testgen/planner.hpp"
#include "testing/test_run.hpp"

namespace vervet::testing {

/// Why goals may have been left.
struct GivenUp {
  /// The program never chose some outcome, which is its right.
  bool outcome = false;
  bool observed_argument = false;
  /// The replies did not show whether a step was allowed, or had passed a bound.
  bool uncertain_step = false;
  /// A step named a member for which the program had given no id, so no client could have sent it.
  bool unknown_id = false;
};

class SpontaneousCover {
 public:
  /// `on_arrival` may send requests in each state of a route, and returns false if the program has left that state.
  SpontaneousCover(testgen::Planner& planner, testgen::Coverage& coverage, const ModelSignature& signature,
                   Session& session, Budget& budget, std::function<bool()> on_arrival);

  /// These must be told of each step that passes, and of each revision of the run.
  void note_step(StepId step) { taken_.push_back(step); }
  void note_revision() { is_revised_ = true; }

  /// It first follows each kept walk as far as the program lets it.
  GivenUp run(std::span<const testgen::Walk> kept);

 private:
  /// The edges of the steps, as far as the graph has them.
  testgen::Tour edges_of(const testgen::Walk& steps) const;
  /// Returns whether the program kept to the edges, which leave the present node or the root.
  bool follow(const testgen::Tour& edges);
  void count_miss(testgen::EdgeId edge, bool was_held_back, StepId instead);
  void watch_withdrawn_actions();

  testgen::Planner& planner_;
  const testgen::CoverageGraph& graph_;
  testgen::Coverage& coverage_;
  const ModelSignature& signature_;
  Session& session_;
  Budget& budget_;
  std::function<bool()> on_arrival_;
  std::vector<StepId> taken_;
  bool is_revised_ = false;
  /// For each edge, how many times in a row something else has happened.
  std::unordered_map<testgen::EdgeId, uint32_t> misses_;
  GivenUp given_up_;
};

}  // namespace vervet::testing
