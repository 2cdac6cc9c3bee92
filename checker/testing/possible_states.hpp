// The states that the system under test may be in, where it makes choices that its replies do not show at once. This is
// the subset construction, made along one run (Tretmans, "Model based testing with labelled transition systems", 2008).
// The set is closed under spontaneous steps, which may come at any moment.
// The first state is the one that the tester *follows*: it plans from there, and shows the way there in a trace.
#pragma once

#include "testing/oracle.hpp"
#include "testing/state_set.hpp"

namespace vervet::testing {

class PossibleStates {
 public:
  /// One way in which a request may be carried out.
  struct Way {
    /// The index of the possible state that it leaves.
    uint32_t source = 0;
    /// This is `no_step` where nothing happens that a run could show.
    StepId step{};
    Outcome outcome = Outcome::Taken;
    /// Unless it is Taken, the state is that of its source.
    std::vector<Word> state;
    std::vector<Word> result;
    /// The spontaneous steps that come before the reply. The state is the one after them.
    std::vector<StepId> then;
  };
  /// What `advance` did to a run.
  struct Change {
    /// Where the steps of the way begin.
    size_t position = 0;
    /// Whether steps that the run had before its last request were replaced. Otherwise steps were only added.
    bool is_revised = false;
  };

  static constexpr size_t most_states = StateSet::most_states;

  /// Its functions throw Stopped once `stop` is set.
  PossibleStates(const System& system, const std::atomic<bool>* stop);

  void reset(std::span<const Word> state);
  size_t size() const { return states_.size(); }
  const Word* state(size_t index) const { return states_[index].data(); }
  const StateSet& states() const { return states_; }
  /// Whether it has as many states, or as long a past, as it can keep.
  bool is_full() const;

  /// The ways of each state in turn, for the request as it reads in the first state. A state that does not enable it
  /// has one, which is Disabled. The first way is the request's own step, if that is taken. Where arguments are
  /// `observed`, it goes only as far as the first that are enabled. Returns none if the request must not be sent: some
  /// state lacks a member that it names, or allows it only in ways that are cut. A member that a spontaneous
  /// step may just have taken away does not hold a request back.
  std::vector<Way> ways(Request request);
  /// All the enabled ways of a request that have the `observed` arguments of `replied`, apart from slots and ids.
  std::vector<Way> ways_like(StepId requested, StepId replied);
  /// The way of a spontaneous step that the first state enables.
  Way way_of(StepId step) const;
  /// Whether the request is forbidden in a state that no spontaneous steps lead to from one that enables it.
  bool may_be_forbidden(const std::vector<Way>& ways) const;
  /// Adds the ways in which spontaneous steps follow these. A Cut way stands for those that the model cannot follow.
  void add_spontaneous_steps(std::vector<Way>& ways);
  /// Moves on to the states that these ways lead to, and follows the first. `run` ends with the request, and is made to
  /// lead along that way.
  Change advance(std::vector<Way> ways, Requests& run);
  /// Whether there have ever been too many states.
  bool overflowed() const { return overflowed_; }

 private:
  struct Link {
    uint32_t source = 0;
    StepId step{};
    std::vector<StepId> then;
  };
  /// How the states after one request were reached.
  struct Layer {
    Request::Kind kind;
    std::vector<Link> links;
    uint32_t followed = 0;
    /// Where its steps begin in the run.
    size_t position = 0;

    void append_to(Requests& run);
  };

  /// For each state, whether it enables the request, or spontaneous steps lead to it from one that does.
  std::vector<bool> once_enabled(const std::vector<Way>& ways) const;
  std::vector<StepId> argument_lists(uint32_t source, StepId requested, StepId like, bool any_observed) const;
  /// Adds the outcomes of one argument list, and returns whether one is Taken.
  bool add_outcomes(uint32_t source, StepId step, std::vector<Way>& ways);
  bool add_ways(uint32_t source, StepId requested, std::vector<Way>& ways);

  const System& system_;
  StateSet states_;
  StateSet scratch_;
  bool overflowed_ = false;
  /// One for each request since there was only one state.
  std::vector<Layer> past_;
  size_t links_ = 0;
  Successors next_;
};

}  // namespace vervet::testing
