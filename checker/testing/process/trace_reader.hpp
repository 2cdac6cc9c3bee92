// Reads the traces in a file back as requests.
#pragma once

#include <map>

#include "support/budget.hpp"
#include "system/concrete_values.hpp"
#include "testgen/cover.hpp"
#include "testing/process/reply_comparer.hpp"
#include "testing/system_under_test.hpp"

namespace vervet::testing::process {

struct SavedRuns {
  std::vector<Requests> runs;
  /// What the runs cover, if they are a suite of walks.
  std::optional<testgen::Cover> cover;
  /// What of the file is not replayed, in sentences.
  std::vector<std::string> warnings;
};

/// Where the model came from: its file, and the values that -D gave to constants.
struct ModelOrigin {
  std::string file;
  std::map<std::string, std::string> defines;
};

/// The file is a trace, or any report that holds some. Values of `as` types that it names take the place of random
/// ones. Throws InputError unless it has a trace of the model, and each has the steps, states and results of a run.
SavedRuns read_saved_runs(const std::string& path, const System& system, ConcreteValues& concrete,
                          const ModelOrigin& origin, Budget& budget, std::span<const Observable> observables = {});

struct SavedSuite {
  struct Walk {
    Requests run;
    /// Why the model cannot take its steps, if it cannot.
    std::optional<std::string> problem;
  };
  std::vector<Walk> walks;
  std::optional<uint64_t> seed;
};

/// Reads the steps of a suite that `walk` wrote, perhaps for an earlier form of the model, and its values as above. If
/// it `adopts_seed`, the other values come from the suite's seed. Throws InputError if the file is no suite.
SavedSuite read_saved_suite(const std::string& path, const System& system, ConcreteValues& concrete, bool adopts_seed,
                            Budget& budget);

/// The greatest common divisor of the waits in the file's traces, or 0. A model must count time so as to take them.
int64_t common_wait(const std::string& path, Limits limits);

}  // namespace vervet::testing::process
