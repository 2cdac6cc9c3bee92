#include "testing/test_run.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "testing/shown_ids.hpp"
#include "testing/triage.hpp"

namespace vervet::testing {
namespace {

constexpr size_t most_transitions = size_t{1} << 21;
constexpr size_t most_requests_remembered = size_t{1} << 21;

/// The steps that lead to an error in the model, without those that were undone, by the shortest way if that is near.
std::vector<StepId> steps_to_model_error(const System& system, const Requests& run, Budget& budget) {
  std::vector<StepId> steps;
  std::vector<StepId> undone;
  Oracle model(system);
  for (const Request request : run) {
    const Outcome outcome = model.apply(request);
    if (request.has_step() && (model.changed() || request.kind == Request::Kind::Start || outcome == Outcome::Fault)) {
      steps.push_back(request.step);
    } else if (model.changed()) {
      const bool is_undo = request.kind == Request::Kind::Undo;
      std::vector<StepId>& from = is_undo ? steps : undone;
      std::vector<StepId>& to = is_undo ? undone : steps;
      to.push_back(from.back());
      from.pop_back();
    }
  }
  if (steps.size() == 1) return steps;
  std::vector<StepId> shorter;
  budget.attempt([&] {
    LazyStateGraph graph(system, budget.memory(), budget.grace_flag());
    for (const Request request : graph.shortest_run_to(graph.node_of(model.state().data())))
      shorter.push_back(request.step);
  });
  shorter.push_back(steps.back());
  return shorter.size() > 1 ? shorter : steps;
}

}  // namespace

FailingRun model_failure(const System& system, std::span<const StepId> steps) {
  const auto trace = std::make_shared<const Trace>(Trace::replay(system, steps));
  const auto step_at = [&system, trace](size_t position) { return show_trace(system, *trace).step(position); };
  return {.mismatch = {.cause = Mismatch::Cause::Model,
                       .message = "the model has an error: " + trace->fault().value_or(Fault{}).message},
          .trace = {trace->length(), step_at},
          .original_length = trace->length()};
}

TestRun::TestRun(const System& system, SystemUnderTest& sut, TestRules rules, Budget& budget)
    : system_(system),
      signature_(system.signature()),
      sut_(sut),
      rules_(rules),
      budget_(budget),
      session_(system, sut, rules.compares, budget.stop_flag()),
      unexplained_(system, sut),
      visited_(signature_, budget.memory()),
      transitions_(&budget.memory()),
      ran_(signature_.actions.size()),
      first_results_(signature_.actions.size()) {
  session_.risks_forbidden = rules.allows_disabled;
  session_.on_passed = [this](const Passed& passed) { count(passed); };
  session_.on_unexplained = [this](const Unexplained& reply) {
    ++result_.unexplained_replies;
    unexplained_.add(reply, here_, visited_);
  };
  if (sut.capabilities().close) session_.requests_to_remember = most_requests_remembered;
}

TestResult TestRun::run(const std::function<void(TestResult&)>& strategy) {
  try {
    const std::optional<std::string> limit = budget_.attempt([&] {
      play_to_the_end(strategy);
      if (result_.result() == Result::Holds && !session_.model_error()) judge_a_pass();
    });
    if (limit) result_.incomplete = limit;
  } catch (const TestFailure& failed) {
    shrink_failure(failed.mismatch);
  }
  if (!result_.failure && session_.model_error())
    result_.failure = model_failure(system_, steps_to_model_error(system_, *session_.model_error(), budget_));
  for (size_t i = 0; i < signature_.actions.size() && !result_.is_empty_shard; ++i) {
    if (!ran_[i] && !signature_.is_start(signature_.actions[i]))
      result_.never_ran.push_back(signature_.actions[i].name);
  }
  result_.states = visited_.size();
  result_.transitions = transitions_.size();
  if (result_.runs > 0) result_.never_compared = sut_.variables_never_compared();
  result_.seconds = budget_.seconds();
  return std::move(result_);
}

std::vector<std::string> TestRun::unexcused_actions_not_run() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < signature_.actions.size(); ++i) {
    const ActionInfo& action = signature_.actions[i];
    if (!ran_[i] && !signature_.is_start(action) && !action.is_excused() && !action.traits.is_spontaneous)
      names.push_back(action.name);
  }
  return names;
}

void TestRun::play_to_the_end(const std::function<void(TestResult&)>& strategy) {
  const std::optional<StepId> start = session_.model().first_start();
  if (!start) {
    result_.vacuous = "the model has no initial state";
    return;
  }
  try {
    strategy(result_);
  } catch (const Stopped&) {
    if (budget_.interrupted()) throw;
    session_.settle();
    if (!rules_.runs_until_timeout || result_.steps == 0) result_.incomplete = budget_.why_stopped();
  }
  if (result_.is_empty_shard) {
    // The shard has no run of its own to count, but it must not pass for a program that cannot even start.
    session_.on_passed = nullptr;
    session_.play({Request::Kind::Start, *start});
  }
  session_.settle();
  if (sut_.capabilities().close && !session_.run().empty()) {
    session_.play({Request::Kind::Close});
    session_.settle();
  }
}

void TestRun::count(const Passed& passed) {
  const auto& [request, outcome, expected, refused] = passed;
  if (request.kind == Request::Kind::Close) return;
  uint64_t& counter = request.kind == Request::Kind::Start ? result_.runs : result_.steps;
  ++counter;
  if (request.kind == Request::Kind::Step && refused) (*refused ? said_refused_ : said_accepted_) = true;
  if (request.kind == Request::Kind::Step && outcome != Outcome::Fault)
    unexplained_.note_fitting_reply(here_, request.step);
  if (outcome == Outcome::Disabled && request.kind == Request::Kind::Step) {
    ++result_.forbidden_steps;
    if (on_forbidden_step) on_forbidden_step(request.step);
  }
  if (outcome != Outcome::Taken) return;
  if (request.has_step() && on_step) on_step(request.step);
  if (expected.result != nullptr && !results_vary_) {
    std::vector<Word>& first = first_results_[signature_.action_index(request.step)];
    if (first.empty()) first.assign(expected.result, expected.result + signature_.result_words);
    results_vary_ = !std::equal(first.begin(), first.end(), expected.result);
  }
  const bool may_be_new = result_.counts_are_partial || count_visit(request, expected.state);
  if (request.kind == Request::Kind::Step && may_be_new) ran_[signature_.action_index(request.step)] = true;
}

/// Returns whether the transition may be new. The counts are only for the report, so the test goes on without them.
bool TestRun::count_visit(Request request, const Word* state) try {
  const bool is_new =
      request.kind == Request::Kind::Step && transitions_.insert(transition_key(here_, request.step)).second;
  if (is_new && here_ != root_node && is_spontaneous(signature_, request.step)) {
    std::vector<Word> source(signature_.words());
    visited_.load(here_, source.data());
    unexplained_.note_spontaneous_step(source.data(), state);
  }
  here_ = visited_.of(state);
  budget_.report_progress(visited_.size(), session_.run().size());
  result_.counts_are_partial = visited_.is_full() || transitions_.size() >= most_transitions;
  return is_new;
} catch (const std::bad_alloc&) {
  result_.counts_are_partial = true;
  return true;
}

void TestRun::shrink_failure(const Mismatch& mismatch) {
  auto [failure, first_failed] =
      triage(system_, sut_, session_, mismatch, rules_, budget_, [this](const Passed& passed) { count(passed); });
  count({first_failed, Outcome::Fault, {}});
  if (first_failed.has_step()) ran_[signature_.action_index(first_failed.step)] = true;
  failure.trace = with_ids(show_run(system_, failure.run), system_, failure.run, failure.ids);
  result_.failure = std::move(failure);
}

/// Nothing failed, but that may be because too little was checked.
void TestRun::judge_a_pass() {
  result_.incomplete = sut_.connection().unchecked();
  if (session_.overflowed()) {
    result_.incomplete = "the program may have been in more than " + with_commas(PossibleStates::most_states) +
                         " states; have it report more of what it chooses";
  }
  if (const std::vector<std::string> unseen = session_.fair_actions_never_shown(); rules_.compares && !unseen.empty()) {
    result_.incomplete = "no reply showed whether the program does " + in_words(unseen) +
                         "; have it report something that changes then, or excuse the action";
  }
  if (session_.missed_an_early_change())
    result_.incomplete = "the program changed before a wait had ended, and was too slow to show that its clock is fake";
  for (const size_t index : session_.actions_that_lacked_ids()) {
    const ActionInfo& action = signature_.actions[index];
    if (ran_[index] || action.is_excused()) continue;
    result_.incomplete = action.name + " was never sent, as it needs an id that the program had not given";
  }
  if (std::optional<std::string> why = unexplained_.why_incomplete(ran_)) result_.incomplete = std::move(why);
  if (result_.incomplete || result_.is_empty_shard) return;
  if (result_.runs == 0) {
    result_.vacuous = "no step was asked for";
  } else if (rules_.compares) {
    result_.vacuous = why_nothing_was_compared();
  }
}

/// Looks for a state of the model that the last reply would not have passed for, a second result of an action whose
/// result was compared, or a choice that the program could have got wrong. It looks among the visited states first.
std::optional<std::string> TestRun::why_nothing_was_compared() {
  constexpr uint32_t states_always_tried = 1024;
  if (results_vary_ || (said_refused_ && said_accepted_)) return std::nullopt;
  std::vector<Word> state(signature_.words());
  for (NodeId node = 1; node <= visited_.size(); ++node) {
    if (node > states_always_tried) throw_if_set(&budget_.grace_flag());
    visited_.load(node, state.data());
    if (tells_apart(state.data())) return std::nullopt;
  }
  Oracle model(system_, &budget_.grace_flag());
  // The first search sees all that is near a start. The second gets far in a model with many independent parts.
  for (const unsigned novel_bits : {0U, 8U}) {
    LazyStateGraph graph(system_, budget_.memory(), budget_.grace_flag());
    TransitionSet requests_tried(&budget_.memory());
    NodeId last_tried = root_node;
    const auto shows_a_change = [&](const LazyStateGraph::Edge& edge) {
      const size_t action = signature_.action_index(edge.step);
      const std::vector<Word>& first = first_results_[action];
      const bool has_new_choice =
          ran_[action] && has_observed(signature_.actions[action]) &&
          requests_tried.insert(transition_key(edge.source, with_choice(signature_, edge.step, 0))).second;
      if (!first.empty() || has_new_choice) {
        graph.load(edge.source, state.data());
        model.jump_to(state.data());
        model.probe(edge.step);
        if (!std::equal(first.begin(), first.end(), model.result())) return true;
        if (has_new_choice && limits_the_choice(model, edge.step)) return true;
      }
      if (edge.target <= last_tried) return false;
      last_tried = edge.target;
      graph.load(edge.target, state.data());
      return tells_apart(state.data());
    };
    int64_t work = LazyStateGraph::long_search / 8;
    const LazyStateGraph::Ending ending = graph.search(root_node, work, shows_a_change, novel_bits);
    if (ending == LazyStateGraph::Ending::Found) return std::nullopt;
    if (ending == LazyStateGraph::Ending::Exhausted && novel_bits == 0)
      return "the program reported no variable and no result that can change";
  }
  return "nothing that the program reported changed in this test, or in the part of the model that was searched";
}

/// Whether the model forbids some other choice of the step's `observed` arguments, in the state that it is in.
bool TestRun::limits_the_choice(Oracle& model, StepId step) const {
  const uint32_t choices = count_choices(signature_.action_of(step));
  for (uint32_t choice = 0; choice < choices; ++choice) {
    const StepId other = with_choice(signature_, step, choice);
    if (model.probe(other) == Outcome::Disabled && !model.first_outcome(other, Outcome::Taken)) return true;
  }
  return false;
}

bool TestRun::tells_apart(const Word* state) try {
  sut_.compare({state});
  return false;
} catch (const TestFailure& failed) {
  return failed.mismatch.cause == Mismatch::Cause::Difference;
}

}  // namespace vervet::testing
