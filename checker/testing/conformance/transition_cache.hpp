// Remembers what lines do to sets of states. Filling it costs more than matching a line against a few states, so it
// pauses while a log keeps coming to sets that are new.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>

#include "testing/conformance/line_matcher.hpp"

namespace vervet::testing {

struct KnownSet {
  LogStates states;
  /// This is 0 unless the set has been in the cache.
  uint64_t number = 0;
  /// For each member of each `as` type in turn, how the states use it. It is empty until that is asked.
  enum class Use : uint8_t { None, AfterHiddenSteps, InARoot };
  std::vector<Use> uses;
  /// Whether swapping two members leaves the set as it is, where that has been asked.
  std::map<std::tuple<const SymmetricType*, uint32_t, uint32_t>, bool> swaps;
};
using SharedSet = std::shared_ptr<KnownSet>;

class TransitionCache {
 public:
  /// Moves `set` on, and returns true, if this line has been seen to leave it.
  bool follow(SharedSet& set, const LogLine& line);
  /// Moves `set` on to these states, after `follow` has failed.
  void add(SharedSet& set, const LogStates& next);

 private:
  boost::unordered_flat_map<std::vector<Word>, SharedSet> sets_;
  /// The key is the number of a set, and then the key of a line.
  boost::unordered_flat_map<std::string, SharedSet> successors_;
  /// That of the last line. It is empty if the line is not to be remembered.
  std::string key_;
  uint64_t sets_made_ = 0;
  size_t bytes_ = 0;
  /// This rises with each hit and falls with each miss. The cache pauses for some lines when it is used up.
  int64_t credit_ = 0;
  uint64_t lines_to_pause_ = 0;
};

}  // namespace vervet::testing
