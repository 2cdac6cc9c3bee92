// The states that the system under test may be in, where it makes choices that its replies do not show at once. This is
// the subset construction, made along one run (Tretmans, "Model based testing with labelled transition systems", 2008).
// The first state is the one that the tester *follows*: it plans from there, and shows the way there in a trace.
#pragma once

#include "testing/oracle.hpp"

namespace vervet::testing {

class PossibleStates {
 public:
  /// One way in which a request may be carried out.
  struct Way {
    /// The index of the possible state that it leaves.
    uint32_t source = 0;
    StepId step{};
    Outcome outcome = Outcome::Taken;
    /// Unless it is Taken, the state is that of its source.
    std::vector<Word> state;
    std::vector<Word> result;
  };

  static constexpr size_t most_states = size_t{1} << 16;

  /// Its functions throw Stopped once `stop` is set.
  PossibleStates(const System& system, const std::atomic<bool>* stop);

  void reset(std::span<const Word> state);
  size_t size() const { return states_.size(); }
  const Word* state(size_t index) const { return states_[index].data(); }
  /// Whether it has as many states, or as long a past, as it can keep.
  bool is_full() const;

  /// The ways of each state in turn, for the request as it reads in the first state. A state that does not enable it
  /// has one, which is Disabled. The first way is the request's own step, if that is taken. Where arguments are
  /// `observed`, it goes only as far as the first that are enabled. Returns none if the request must not be sent: some
  /// state lacks a member that it names, or allows it only in ways that are cut.
  std::vector<Way> ways(Request request);
  /// All the enabled ways of a request that have the `observed` arguments of `replied`, apart from slots.
  std::vector<Way> ways_like(StepId requested, StepId replied);
  /// Moves on to the states that these ways lead to, and follows the first. If that leaves a state that was not being
  /// followed, it returns the steps that lead there, in place of as many of the last ones.
  std::vector<StepId> advance(std::vector<Way> ways);

 private:
  /// How the states after one request were reached.
  struct Layer {
    std::vector<TransitionSource> links;
    uint32_t followed = 0;
  };

  std::vector<StepId> argument_lists(uint32_t source, StepId requested, StepId like, bool any_observed) const;
  /// Adds the outcomes of one argument list, and returns whether one is Taken.
  bool add_outcomes(uint32_t source, StepId step, std::vector<Way>& ways);
  bool add_ways(uint32_t source, StepId requested, std::vector<Way>& ways);

  const System& system_;
  std::vector<std::vector<Word>> states_;
  /// One for each request since there was only one state.
  std::vector<Layer> past_;
  size_t links_ = 0;
  Successors next_;
};

}  // namespace vervet::testing
