// How the smart monkey picks. It takes what it has not yet tried from where it is, and when nothing is left there it
// searches the model for the nearest transition that is new. Now and then it searches for the action that it has
// taken least, however far that is. Real steps pay for the searching, so the size of the model does not matter.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "testing/atlas.hpp"
#include "testing/mood.hpp"
#include "testing/tracker.hpp"

namespace vervet::testing {

class Scout {
 public:
  Scout(const System& system, Budget& budget, Random& random, Mood& mood);

  /// An enabled step, or a start that leads somewhere new. Nothing if no step is enabled.
  std::optional<Request> next(Tracker& model, bool is_new_mood);
  /// Whether it is on the way to something, and should not be disturbed.
  bool is_travelling() const { return !route_.empty(); }

 private:
  /// A kind of search, with the work that it has saved up.
  struct Quest {
    int64_t work = 0;
    /// Doubles when a search runs out, so that a far goal is reached in the end.
    int64_t needs = 0;
    bool is_over = false;
  };

  std::optional<Request> choose(Tracker& model, Place here);
  std::optional<StepId> least_tried(Place here);
  void seek_rarest_action(Place here);
  void seek(Quest& quest, Place here, Range steps, std::initializer_list<unsigned> novelties);
  uint32_t& tries_of(StepId step) { return step_tries_[number_of(step) % step_tries_.size()]; }

  const System& system_;
  const ModelSignature& signature_;
  Budget& budget_;
  Random& random_;
  Mood& mood_;
  std::optional<Atlas> atlas_;
  boost::unordered_flat_set<uint64_t> tried_;
  std::vector<uint32_t> step_tries_;
  std::vector<uint64_t> action_tries_;
  Quest anything_new_;
  std::vector<Quest> action_quests_;
  int64_t work_for_actions_;
  /// The last road is the next.
  std::vector<Atlas::Road> route_;
  std::span<const StepId> options_;
  bool is_exploring_ = true;
  /// Nothing more then needs to be remembered.
  bool has_tried_everything_ = false;
};

}  // namespace vervet::testing
