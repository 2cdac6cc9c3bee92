// Turns what the monitors saw in each round into findings, and decides when to spend time on their traces.
#pragma once

#include <map>
#include <vector>

#include "search/search.hpp"
#include "search/trace_reconstruction.hpp"

namespace vervet {

class Findings {
 public:
  /// Sets `status` up for a new search, and then keeps it up to date.
  Findings(const TransitionSystem& system, const SearchOptions& options, SearchStatus& status, Budget& budget);

  /// Between rounds, each monitor is collected from, and then the round is ended.
  void collect(SafetyMonitor& monitor) { monitor.merge_into(status_, in_round_); }
  /// What has been collected in this round. On a cluster, the other ranks add to it.
  std::map<Target, Candidate>& in_round() { return in_round_; }
  /// Returns whether the search should stop because of `fail_fast`.
  bool end_round(uint64_t states_visited);

  /// Traces cost a pass over the levels. After a few such passes, the rest should wait for the end and share one.
  bool can_afford_traces() const { return states_revisited_ <= 2 * states_visited_; }
  /// Reports the findings that are waiting. If a limit stops their traces, this throws, and they go on waiting.
  void report(const Store& store, const Levels& levels, ThreadPool& pool);
  /// Reports them even if that has to be without their traces.
  void report_all(const Store& store, const Levels& levels, ThreadPool& pool);

 private:
  void expect_witnesses(size_t property);
  bool is_failure(const Target& target) const;
  void rebuild_traces(const Store& store, const Levels& levels, ThreadPool& pool);
  void attach(std::vector<Trace> traces);
  uint32_t instance_reached_by(const Trace& trace, const Target& witness) const;
  void deliver();

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  const SearchOptions& options_;
  SearchStatus& status_;
  Budget& budget_;
  std::map<Target, Candidate> in_round_;
  /// The findings that wait for their traces, and where each trace ends.
  std::vector<Finding> waiting_;
  std::vector<Candidate> trace_ends_;
  /// For each `reachable`, how many of its instances have no witness yet.
  std::map<size_t, uint32_t> witnesses_missing_;
  uint64_t states_visited_ = 0;
  uint64_t states_revisited_ = 0;
};

}  // namespace vervet
