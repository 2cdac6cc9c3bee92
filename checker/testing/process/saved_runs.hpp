// Reads the traces in a file back as requests.
#pragma once

#include "system/concrete_values.hpp"
#include "testing/system_under_test.hpp"

namespace vervet::testing::process {

struct SavedRuns {
  std::vector<Requests> runs;
  /// The files, in a report on several, whose traces are of other models.
  std::vector<std::string> passed_over;
};

/// The file is a trace, or any report that holds some. Values of `as` types that it names take the place of drawn ones.
/// `model` is the system's file. Throws InputError unless there is a trace of it, and each is a run of it.
SavedRuns read_saved_runs(const std::string& path, const System& system, ConcreteValues& drawn,
                          std::span<const SymmetricType* const> symmetric_types, const std::string& model = {});

}  // namespace vervet::testing::process
