// Takes random runs through a model of any size, in constant memory. They can refute a property, or show a witness, but
// they prove nothing else, so every other property stays undecided.
#pragma once

#include "verify/check/check.hpp"

namespace vervet {

struct SimulationOptions {
  uint64_t seed = 0;
  /// Shards with different indices take different runs.
  uint32_t shard = 0;
  /// Without this, it runs until the timeout.
  std::optional<uint64_t> steps;
};

/// It ends with the first group of runs in which a property fails. It ignores the options that are about a search.
CheckResult simulate(const System& system, const CheckOptions& options, const SimulationOptions& simulation);

}  // namespace vervet
