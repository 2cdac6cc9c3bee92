// Looks for violations in groups of random runs. Threads take the groups in turn, and the results are used in the
// order of the groups, so a seed gives the same result on any number of threads.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "search/random_runs.hpp"
#include "verify/check/check.hpp"

namespace vervet {

/// The violations that a part of the state graph shows, for these temporal properties, by their indices.
std::map<size_t, Violated> refute_on_part(const TransitionSystem& system, const Presenter* presenter,
                                          const Exploration& part, std::span<const size_t> properties, Budget& budget);

class RandomSearch {
 public:
  struct Options {
    RunOptions runs;
    uint64_t seed = 0;
    uint32_t shard = 0;
    /// No group goes beyond this count of steps.
    uint64_t most_steps = UINT64_MAX;
    /// Beside a search, it reports no progress, and checks only a few groups for temporal properties, which cost much.
    bool is_beside_search = false;
    /// The note that goes with a deadlock.
    std::string how_to_allow_an_end;
    /// Whether the property is decided already. It is asked on any thread, but on one at a time.
    std::function<bool(const PropertyHeading&)> is_decided;
    /// This gets each violation or witness, in the same way. It returns whether to stop after the present group.
    std::function<bool(const PropertyHeading&, Verdict)> on_verdict;
  };

  RandomSearch(const TransitionSystem& system, const Presenter* presenter, Options options, Budget& budget);

  /// Takes groups until those so far have at least this many steps, or the budget or `on_verdict` stops it.
  void run_until(uint64_t steps, ThreadPool& pool);

  /// The counts of the groups that were used. It has no runs in `found`.
  const GroupResult& totals() const { return totals_; }

 private:
  struct Outcome {
    GroupResult runs;
    std::map<size_t, Violated> temporal;
  };

  void work(uint64_t steps, unsigned threads);
  std::vector<size_t> temporal_properties_for(uint64_t group) const;
  Outcome take(const RunGroup& group, std::span<const size_t> temporal, unsigned threads) const;
  void use(Outcome outcome);
  bool has_every_witness(size_t property, const PropertyStatus& in_group);
  Evidence evidence_for(const FoundRun& run) const;

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  const Presenter* presenter_;
  Options options_;
  Budget& budget_;
  std::atomic<bool> has_ended_ = false;
  /// It guards all that follows.
  std::mutex mutex_;
  uint64_t groups_begun_ = 0;
  uint64_t steps_begun_ = 0;
  uint64_t groups_used_ = 0;
  /// The groups that finished before an earlier one did.
  std::map<uint64_t, Outcome> waiting_;
  GroupResult totals_;
};

}  // namespace vervet
