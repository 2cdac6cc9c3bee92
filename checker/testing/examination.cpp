#include "testing/examination.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "testing/atlas.hpp"
#include "testing/shrink.hpp"

namespace vervet::testing {
namespace {

constexpr size_t most_transitions = size_t{1} << 21;
constexpr size_t most_moves_remembered = size_t{1} << 21;

}  // namespace

struct Examination::Ledger {
  Places places;
  std::vector<bool> ran;
  boost::unordered_flat_set<uint64_t> transitions;
  Place here = nowhere;

  Ledger(const ModelSignature& signature, MemoryBudget& memory)
      : places(signature, memory), ran(signature.actions.size()) {}
};

Examination::Examination(const System& system, SystemUnderTest& subject, Rules rules, Budget& budget)
    : system_(system),
      subject_(subject),
      rules_(rules),
      budget_(budget),
      session_(system, subject, rules.compares, &budget.stop_flag()),
      ledger_(std::make_unique<Ledger>(system.signature(), budget.memory())) {
  session_.on_passed = [this](const Passed& passed) { count(passed); };
  if (subject.can_close()) session_.moves_to_remember = most_moves_remembered;
}

Examination::~Examination() = default;

TestResult Examination::conduct(const std::function<void(TestResult&)>& requests) {
  try {
    finish(requests);
  } catch (const TestFailure& failed) {
    const Shrunk shrunk = shrink(system_, subject_, session_, failed.mismatch, rules_, budget_, session_.on_passed);
    result_.failure = shrunk.failure;
    count({shrunk.first_failed, Outcome::Fault, nullptr});
    if (shrunk.first_failed.has_step()) ledger_->ran[system_.signature().action_index(shrunk.first_failed.step)] = true;
  } catch (const Stopped&) {
    result_.incomplete = budget_.why_stopped();
  } catch (const std::bad_alloc&) {
    result_.incomplete = budget_.why_out_of_memory();
  }
  if (session_.model_error()) explain_model_error(*session_.model_error());
  const ModelSignature& signature = system_.signature();
  for (size_t i = 0; i < signature.actions.size() && !result_.is_empty_shard; ++i) {
    if (!ledger_->ran[i] && !signature.is_start(signature.actions[i]))
      result_.never_ran.push_back(signature.actions[i].name);
  }
  result_.states = ledger_->places.count();
  result_.transitions = ledger_->transitions.size();
  if (result_.runs > 0) result_.never_compared = subject_.variables_never_compared();
  if (result_.result() == Result::Holds && !result_.is_empty_shard) {
    if (rules_.compares && !subject_.compared_anything())
      result_.vacuous = "the program reported no variable and no result to compare";
    if (result_.runs == 0) result_.vacuous = "no step was asked for";
  }
  result_.seconds = budget_.seconds();
  return std::move(result_);
}

void Examination::finish(const std::function<void(TestResult&)>& requests) {
  Successors first(system_.signature(), 1);
  const std::vector<Word> blank(first.words);
  for (Range starts = system_.signature().starts; first.count == 0 && first.faults.empty();) {
    if (starts.empty()) {
      result_.vacuous = "the model has no initial state";
      return;
    }
    system_.expand({blank.data(), 1}, starts, first);
  }
  try {
    requests(result_);
  } catch (const Stopped&) {
    if (budget_.interrupted()) throw;
    session_.settle();
    if (!rules_.runs_until_timeout || result_.steps == 0) result_.incomplete = budget_.why_stopped();
  }
  session_.settle();
  if (subject_.can_close() && result_.runs > 0) {
    session_.play({Request::Kind::Close});
    session_.settle();
  }
}

void Examination::count(const Passed& passed) {
  const Request::Kind kind = passed.request.kind;
  if (kind == Request::Kind::Close) return;
  ++(kind == Request::Kind::Start ? result_.runs : result_.steps);
  if (passed.outcome != Outcome::Taken) return;
  Ledger& ledger = *ledger_;
  if (passed.request.has_step() && on_step) on_step(passed.request.step);
  if (kind == Request::Kind::Step &&
      (result_.counts_are_partial ||
       ledger.transitions.insert(transition_key(ledger.here, passed.request.step)).second)) {
    ledger.ran[system_.signature().action_index(passed.request.step)] = true;
  }
  if (result_.counts_are_partial) return;
  ledger.here = ledger.places.of(passed.state);
  budget_.report_progress(ledger.places.count(), session_.run().size());
  result_.counts_are_partial = ledger.places.is_full() || ledger.transitions.size() >= most_transitions;
}

Requests Examination::shortest_run_to(const Word* state) try {
  Atlas atlas(system_, budget_.memory(), nullptr);
  return atlas.shortest_run_to(atlas.place_of(state));
} catch (const std::bad_alloc&) {
  return {};
}

void Examination::explain_model_error(const Requests& run) {
  // Only the steps that still stand at the end make a run of the model.
  std::vector<StepId> steps;
  std::vector<StepId> undone;
  Tracker model(system_);
  for (const Request request : run) {
    const Outcome outcome = model.apply(request);
    if (request.has_step() && (model.changed() || request.kind == Request::Kind::Start || outcome == Outcome::Fault)) {
      steps.push_back(request.step);
    } else if (model.changed()) {
      auto& from = request.kind == Request::Kind::Undo ? steps : undone;
      (request.kind == Request::Kind::Undo ? undone : steps).push_back(from.back());
      from.pop_back();
    }
  }
  if (const Requests shorter = shortest_run_to(model.state().data()); steps.size() > 1 && !shorter.empty()) {
    steps.erase(steps.begin(), steps.end() - 1);
    for (const Request request : shorter) steps.insert(steps.end() - 1, request.step);
  }
  result_.model_error = Trace::replay(system_, steps);
}

}  // namespace vervet::testing
