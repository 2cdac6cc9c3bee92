// The three monkeys that follow a model. Their requests depend on the seed, the model and the choices of the system
// under test, and on nothing else.
#include <algorithm>
#include <array>
#include <utility>

#include "testing/coverage_guide.hpp"
#include "testing/random_tester.hpp"
#include "testing/strategies.hpp"
#include "testing/test_run.hpp"

namespace vervet {
namespace testing {
namespace {

std::vector<bool> usable_actions(const ModelSignature& signature) {
  std::vector<bool> usable;
  usable.reserve(signature.actions.size());
  for (const ActionInfo& action : signature.actions)
    usable.push_back(!signature.is_start(action) && !action.steps.empty());
  return usable;
}

Random stream_for(const MonkeyOptions& options) {
  return Random(options.seed, options.shard.count > 1 ? "monkey " + std::to_string(options.shard.index) : "monkey");
}

class ModelMonkey final : public RandomTester {
 public:
  ModelMonkey(const System& system, SystemUnderTest& sut, Session& session, const MonkeyOptions& options,
              Budget& budget)
      : RandomTester(usable_actions(system.signature()), stream_for(options),
                     std::clamp<uint64_t>(uint64_t{4} * system.signature().steps.size(), 64, 512), budget),
        signature_(system.signature()),
        sut_(sut),
        session_(session),
        sampler_(system, swarm(), random(), budget.stop_flag()) {
    if (options.monkey == Monkey::Smart) guide_.emplace(system, budget, random(), sampler_);
  }

 private:
  Effect start_run() override {
    const StepId start = next_start_ != no_step ? std::exchange(next_start_, no_step) : any_start();
    const Effect effect = play({Request::Kind::Start, start});
    session_.settle();
    capabilities_ = sut_.capabilities();
    session_.model().keep_history(capabilities_.undo);
    session_.sends_undo = capabilities_.undo;
    return effect;
  }

  Effect take_step() override {
    constexpr int tries_for_known_ids = 64;
    std::optional<Request> request = choose();
    for (int tries = 0; request && session_.lacks_id(*request) && tries < tries_for_known_ids; ++tries) {
      if (guide_) guide_->drop_route();
      swarm().end_burst();
      request = tries % 2 == 0 ? enabled_step() : choose();
    }
    if (!request) return Effect::EndedRun;
    if (request->kind != Request::Kind::Start) return play(*request);
    next_start_ = request->step;
    return Effect::EndedRun;
  }

  size_t last_action() const override { return signature_.action_index(last_step_); }
  bool is_on_a_route() const override { return guide_ && guide_->is_on_a_route(); }

  Effect play(Request request) {
    if (!session_.play(request)) return session_.model_error() ? Effect::EndedTest : Effect::EndedRun;
    last_kind_ = request.kind;
    if (request.has_step()) last_step_ = request.step;
    return session_.model().changed() ? Effect::ChangedState : Effect::ChangedNothing;
  }

  std::optional<Request> choose() {
    Oracle& model = session_.model();
    const bool is_new_configuration = sampler_.advance(model.state());
    // The guide would head straight for an action that is being avoided.
    if (guide_ && swarm().avoids_any()) guide_->drop_route();
    if (!is_on_a_route()) {
      if (const std::optional<Request> request = reopen_or_undo()) return request;
    }
    if (!guide_) return blind_step();
    if (swarm().avoids_any()) return enabled_step();
    return guide_->next(model, is_new_configuration, !is_in_long_run());
  }

  std::optional<Request> enabled_step() {
    const std::span<const StepId> enabled = sampler_.sample_enabled(session_.model());
    if (enabled.empty()) return std::nullopt;
    return Request{Request::Kind::Step, sampler_.one_of(enabled)};
  }

  /// Where few of many actions are enabled, a blind guess would seldom get anywhere, so after some it looks.
  std::optional<Request> blind_step() {
    constexpr uint64_t guesses = 4;
    constexpr uint64_t guesses_at_a_dead_end = 32;
    if (signature_.steps.empty()) return std::nullopt;
    if (stall() >= guesses && random().one_in(guesses)) {
      if (const std::optional<Request> request = enabled_step()) return request;
      if (stall() >= guesses_at_a_dead_end && !is_in_long_run()) return std::nullopt;
    }
    const StepId guess = sampler_.any_step();
    return session_.model().must_not_send(guess) ? enabled_step() : Request{Request::Kind::Step, guess};
  }

  StepId any_start() {
    constexpr int guesses = 64;
    const Range starts = signature_.starts;
    for (int tries = 0; enabled_starts_.empty() && tries < guesses; ++tries) {
      const StepId start{starts.begin + static_cast<uint32_t>(random().below(starts.size()))};
      const Outcome outcome = session_.model().probe(start);
      if (outcome != Outcome::Disabled && outcome != Outcome::Cut) return start;
    }
    if (enabled_starts_.empty()) session_.model().list_enabled(starts, enabled_starts_);
    return enabled_starts_[random().below(enabled_starts_.size())];
  }

  /// Undo and redo come in bursts, to reach back more than one step.
  std::optional<Request> reopen_or_undo() {
    using enum Request::Kind;
    if (!capabilities_.reopen && !capabilities_.undo) return std::nullopt;
    const Oracle& model = session_.model();
    const bool is_in_burst = (last_kind_ == Undo || last_kind_ == Redo) && !random().one_in(4);
    if (!is_in_burst && !swarm().wants_reopen_or_undo()) return std::nullopt;
    const uint64_t odds_outside_burst = capabilities_.undo ? 3 : 1;
    if (capabilities_.reopen && random().one_in(is_in_burst ? 16 : odds_outside_burst)) return Request{Reopen};
    const bool prefers_redo = random().one_in(3) != (last_kind_ == Redo);
    if (model.can_redo() && (prefers_redo || !model.can_undo())) return Request{Redo};
    return model.can_undo() ? std::optional(Request{Undo}) : std::nullopt;
  }

  const ModelSignature& signature_;
  SystemUnderTest& sut_;
  Session& session_;
  StepSampler sampler_;
  std::optional<CoverageGuide> guide_;
  std::vector<StepId> enabled_starts_;
  Capabilities capabilities_;
  Request::Kind last_kind_ = Request::Kind::Start;
  StepId last_step_{};
  /// The start with which the guide's route begins, if it needs a new run.
  StepId next_start_ = no_step;
};

}  // namespace
}  // namespace testing

std::string_view to_string(Monkey monkey) {
  constexpr std::array names{"dumb", "vaguely-smart", "smart"};
  return names[static_cast<size_t>(monkey)];
}

TestResult test_with_monkey(const System& system, SystemUnderTest& sut, const MonkeyOptions& options, Budget& budget) {
  const testing::TestRules rules{.compares = options.monkey != Monkey::Dumb,
                                 .allows_disabled = options.monkey != Monkey::Smart,
                                 .runs_until_timeout = !options.steps};
  const uint64_t steps = options.steps ? options.shard.share_of(*options.steps) : UINT64_MAX;
  testing::TestRun test(system, sut, rules, budget);
  test.session().rations_waiting = true;
  budget.report_activity("testing");
  TestResult result = test.run([&](TestResult& so_far) {
    so_far.is_empty_shard = steps == 0 && options.steps > 0;
    if (testing::ModelMonkey(system, sut, test.session(), options, budget).take(steps)) return;
    std::optional<std::string>& reason = so_far.steps == 0 ? so_far.vacuous : so_far.incomplete;
    reason = "the monkey found no start that enables an action";
  });
  if (options.shard.count == 1) testing::require_actions_to_have_run(result, test.unexcused_actions_not_run());
  return result;
}

}  // namespace vervet
