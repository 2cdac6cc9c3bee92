// Keeps the model and the system under test in step. The model runs ahead where several requests can be sent at once,
// and what it expects of each waits in a queue for the reply. So the requests never depend on how fast replies come.
#pragma once

#include <map>

#include "support/budget.hpp"
#include "testing/invented_ids.hpp"
#include "testing/obligations.hpp"
#include "testing/possible_states.hpp"

namespace vervet::testing {

/// A request that the system under test carried out as it should.
struct Passed {
  Request request;
  Outcome outcome;
  Expectation expected;
  /// What it said about refusing the request, if anything.
  std::optional<bool> refused = {};
};

/// A session throws this in place of a step that it has no budget for.
struct OutOfSteps : std::exception {};

/// A reply that fits no state, and is no failure only because the program may have passed an assumption.
struct Unexplained {
  Request request;
  /// What the likeliest way within the assumptions expects.
  Expectation expected;
  /// Whether an assumption cuts an outcome of the request itself. Otherwise it cuts only spontaneous steps.
  bool has_cut_outcome = false;
};

/// Its functions throw TestFailure, and must then be followed by `abandon`.
class Session {
 public:
  /// Unless it `compares`, only what the system under test throws by itself is a failure. `stop` ends the model's code.
  Session(const System& system, SystemUnderTest& sut, bool compares, const std::atomic<bool>& stop);

  /// Returns the step that was taken, which differs only in the program's choices. That is `no_step` if the reply shows
  /// that the program chose otherwise at an earlier step, which `run()` then has. Returns nothing if the request must
  /// not be sent, or if the run `is_lost`. After an error in the model, `model_error` has the first such run.
  /// A spontaneous step is waited for, and nothing is returned if it does not come. The answer is also `no_step` after
  /// spontaneous steps that were not asked for.
  std::optional<StepId> play(Request request);
  /// Waits for every reply.
  void settle() { settle(pending_.size()); }
  /// Gives up the run, and returns the requests that had been sent after the last one of `run()`.
  Requests abandon(bool restart);

  /// The model after all the requests that were played.
  Oracle& model() { return model_; }
  /// The requests from the last Start up to the last one whose reply was awaited.
  const Requests& run() const { return run_; }
  /// The runs before that one, as far back as `requests_to_remember` allows.
  const Requests& past() const { return past_; }
  const std::optional<Requests>& model_error() const { return model_error_; }

  /// Whether the program may have gone where the model cannot follow, so that the next request must be a Start.
  bool is_lost() const { return is_lost_; }
  /// Whether a run was given up because the program may have been in too many states.
  bool overflowed() const { return possible_.overflowed(); }
  /// Whether the replies so far leave more than one state in which the program may be.
  bool is_uncertain() const { return possible_.size() > 1; }
  bool has_spontaneous_actions() const { return possible_.states().has_hidden_steps(); }
  /// Whether the last request was a spontaneous step that did not come.
  bool waited_in_vain() const { return waited_in_vain_; }
  /// Says that the caller knows of the spontaneous steps so far, and will not ask for them.
  void catch_up() { ahead_.clear(); }
  /// The fair spontaneous actions that runs have had, although no reply showed that they happened. So are those with a
  /// step that replies have only ever shown to be late.
  std::vector<std::string> fair_actions_never_shown() const;

  /// Whether the program changed before a wait had ended, which was put down to a real clock that it does not have.
  bool missed_an_early_change() const { return excused_an_early_change_ && connection_.has_fake_clock; }

  /// The ids that the program has invented. This is null unless the model has opaque types.
  const InventedIds* ids() const { return ids_; }
  /// Whether the request names a member for which the program has given no id in this run. It is then not sent.
  bool lacks_id(Request request) const;
  /// The indices of the actions for which `play` has been given such a request.
  const std::set<size_t>& actions_that_lacked_ids() const { return lacked_ids_; }

  std::function<void(const Passed&)> on_passed;
  std::function<void(const Unexplained&)> on_unexplained;
  /// This is given the requests that have passed, when some of them have been replaced.
  std::function<void(std::span<const Request>)> on_revised;
  /// How many seconds a spontaneous step is given, if no reply can show it at once.
  double unseen_delay = 0;
  /// Whether to spend only about half of the time on waiting for spontaneous steps.
  bool rations_waiting = false;
  /// Whether to send a request that is forbidden in some of the states in which the program may be.
  bool risks_forbidden = false;
  /// How many times as long as usual an Observe watches.
  double watch_factor = 1;
  bool lockstep = false;
  /// Whether the run may have an Undo, which would take back only a part of a wait that was sent in two.
  bool sends_undo = false;
  /// How many more steps may be played.
  uint64_t steps_left = UINT64_MAX;
  size_t requests_to_remember = 0;
  /// Whether `run()` goes on past a Start, until it is abandoned.
  bool joins_runs = false;

 private:
  struct Pending {
    Request request;
    Outcome outcome;
  };

  struct SpontaneousAction {
    bool is_fair = false;
    bool was_awaited_in_vain = false;
    bool was_followed = false;
    bool was_shown = false;
    /// Whether the present run has it, and no reply has shown that yet.
    bool is_assumed = false;
    double longest_delay = 0;
  };

  /// What replies have shown of a fairness constraint, after a step of it was assumed to have come.
  struct Evidence {
    size_t action = 0;
    uint32_t times_late = 0;
    bool was_shown = false;
  };

  using Ways = std::vector<PossibleStates::Way>;

  std::optional<StepId> play_open(Request request);
  std::optional<StepId> send_open(Request request);
  /// Whether the request is a step of time that may be sent in two parts.
  bool splits(Request request) const;
  /// Sends all but the last unit of such a step, checks the reply, and returns true. Otherwise it sends nothing.
  bool begin_wait(Request request, const Ways& all);
  /// Fails unless the last reply, which came one unit before the end of such a step, fits one of the ways.
  void check_before_end_of_wait(const Ways& ways);
  /// The steps that change nothing just before that end, and may give another result at it. Each has a way for each
  /// state.
  std::vector<Ways> getters_that_change(const Ways& before_end, const Ways& all);
  std::optional<StepId> await(StepId step);
  /// Notes the states in which the request may have found the program.
  void note_finding(std::span<const PossibleStates::Way> direct, const Ways& agreeing);
  /// Holds those against the assumed steps, and returns the constraints that are sure to be still unmet.
  std::vector<Obligations::Constraint> weigh_finding(bool is_revised);
  /// Repeats a request that changes nothing, for as long as it shows that one of the constraints is unmet.
  void poll(Request request, std::span<const Obligations::Constraint> constraints);
  bool is_waiting_rationed() const;
  std::optional<StepId> watch();
  /// Asks for the state once, and returns whether `run()` changed, unless the run is lost. If the reply fits both with
  /// and without the awaited step, `assumes_it` says which to follow.
  std::optional<bool> observe(StepId awaited, bool assumes_it);
  /// Sends the request, and follows the ways that fit the reply. Returns whether `run()` was revised, unless it is
  /// lost.
  std::optional<bool> exchange(Request request, const Ways& all);
  /// Leaves the ways that have the `observed` arguments of the reply, and are enabled or not as it says.
  Ways ways_chosen(const Ways& ways, Request request, const Reply& reply);
  /// What the model says of the reply, if the request was carried out in this way.
  Expectation expectation_of(const PossibleStates::Way& way) const;
  /// These three are for a model with opaque types. The first is called before a reply is held against the ways.
  void prepare_ids(Request request, const Reply& reply, const Ways& chosen);
  /// Whether some way would fit the reply, if the run had finished with a member unseen.
  bool may_fit_with_other_ids(const Ways& chosen);
  void finish_unused_ids();
  /// Makes `run()` follow the first of the ways, and the model too, up to the way's own steps.
  PossibleStates::Change follow(Ways ways);
  /// Takes a request of `run()` that a reply has been found to fit.
  void pass(Request request, std::optional<bool> refused = {});
  /// Whether the reply has a value that not even a program beyond an assumption could have.
  bool has_wrong_kind(const Expectation& expected);
  [[noreturn]] void reject(const Ways& all, const Ways& chosen, const Reply& reply);
  void settle(size_t count);
  Reply perform(Request request);
  void judge(const Pending& played, const Reply& reply, const Word* state, const Word* result);
  [[noreturn]] void reject_acceptance(const Expectation& expected);
  [[noreturn]] void reject_refusal(Request request, const Word* state);
  void note_model_error(Requests run);

  const System& system_;
  const ModelSignature& signature_;
  SystemUnderTest& sut_;
  Connection& connection_;
  InventedIds* ids_;
  std::set<size_t> lacked_ids_;
  bool compares_;
  Oracle model_;
  PossibleStates possible_;
  const std::atomic<bool>& stop_;
  Obligations obligations_;
  bool is_lost_ = false;
  /// Whether a reply that does not say `refused` means that the action was accepted.
  bool says_refusals_ = false;
  /// The step of the last request, as the reply showed it.
  StepId taken_{};
  /// The spontaneous steps since the last request that nobody has asked for.
  std::vector<StepId> ahead_;
  /// The key is an action's index.
  std::map<size_t, SpontaneousAction> spontaneous_;
  /// The constraints of the steps that this run has waited for, each with its action.
  std::map<Obligations::Constraint, size_t> awaited_;
  std::map<Obligations::Constraint, Evidence> evidence_;
  /// The states in which the last request may have found the program, and those that its reply ruled out. They are
  /// kept only while `awaited_` has something.
  struct Finding {
    std::vector<std::vector<Word>> states;
    std::vector<std::vector<Word>> ruled_out;
    bool changed_nothing = true;
  } finding_;
  /// Whether a spontaneous step of this run may have set a clock in the middle of a step of time. The model's clocks
  /// are then right only to within a step.
  bool may_be_between_steps_ = false;
  bool excused_an_early_change_ = false;
  bool waited_in_vain_ = false;
  double seconds_waited_ = 0;
  Instant created_ = std::chrono::steady_clock::now();
  Requests run_;
  Requests past_;
  std::vector<Pending> pending_;
  /// The state and the result that the model expects of each pending request.
  std::vector<Word> expected_;
  /// The state before the last request.
  std::vector<Word> before_;
  size_t answered_ = 0;
  std::optional<Requests> model_error_;
};

}  // namespace vervet::testing
