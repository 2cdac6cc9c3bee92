// Tests with runs that were saved from an earlier check, walk or test.
#include <fmt/core.h>

#include <algorithm>

#include "testing/strategies.hpp"
#include "testing/test_run.hpp"

namespace vervet {
namespace testing {
namespace {

/// Why a saved run was not followed to its end.
struct Departure {
  std::string why;
  /// The system under test chose another way, and may not do so the next time.
  bool by_choice = false;
};

/// The position of the last request that the model does not enable.
std::optional<size_t> last_disabled(const System& system, const Requests& run, const Budget& budget) {
  Oracle model(system, &budget.stop_flag());
  std::optional<size_t> last;
  for (size_t position = 0; position < run.size() && !budget.stopped(); ++position) {
    if (model.apply(run[position]) == Outcome::Disabled) last = position;
  }
  return last;
}

/// `prepare_refusal` is called before each forbidden step, and says whether to send it.
std::optional<Departure> follow_saved_run(const Requests& run, const System& system, const SystemUnderTest& sut,
                                          Session& session, const Budget& budget,
                                          const std::function<bool()>& prepare_refusal) {
  session.sends_undo = std::ranges::count(run, Request::Kind::Undo, &Request::kind) > 0;
  Oracle model(system, &budget.stop_flag());
  for (size_t position = 0; position < run.size(); ++position) {
    const Request request = run[position];
    budget.throw_if_stopped();
    if (prepare_refusal && model.apply(request) == Outcome::Disabled && !prepare_refusal()) continue;
    if (!request.has_step() && request.kind != Request::Kind::Observe) {
      session.settle();
      if (request.kind == Request::Kind::Close) break;
      const bool is_supported =
          request.kind == Request::Kind::Reopen ? sut.capabilities().reopen : sut.capabilities().undo;
      if (!is_supported)
        return Departure{
            fmt::format("the trace has '{}', which the program does not support", to_string(request.kind))};
    }
    if (session.lacks_id(request))
      return Departure{fmt::format("step {} needs an id that the program has not given", position)};
    const std::optional<StepId> taken = session.play(request);
    if (session.waited_in_vain()) {
      return Departure{fmt::format("the program did not do step {}, {}, by itself", position,
                                   system.signature().action_of(request.step).name)};
    }
    // Spontaneous steps that the trace lacks may have made this one impossible.
    const bool was_overtaken = !taken && !session.is_lost() && session.has_spontaneous_actions();
    if (!taken && !was_overtaken && session.is_uncertain() && !session.is_lost())
      return Departure{fmt::format("the replies do not show whether the program allows step {}", position)};
    if (!taken && !was_overtaken) return Departure{"the trace ends where the model does"};
    if (taken == request.step) continue;
    // A failure's trace may end with a forbidden choice, which a mended program does not make.
    if (position + 1 == run.size() && last_disabled(system, run, budget) == position) break;
    return Departure{fmt::format("the program chose otherwise in all {} tries, the last time at step {}, {}",
                                 tries_for_a_choice, position, system.signature().action_of(request.step).name),
                     true};
  }
  return std::nullopt;
}

}  // namespace
}  // namespace testing

TestResult test_with_runs(const System& system, SystemUnderTest& sut, std::span<const Requests> runs, Shard shard,
                          Budget& budget, std::optional<testgen::Cover> cover) {
  const auto has_disabled = [&](const Requests& run) {
    return testing::last_disabled(system, run, budget).has_value();
  };
  testing::TestRun test(system, sut, {.allows_disabled = !cover && std::ranges::any_of(runs, has_disabled)}, budget);
  return test.run([&](TestResult& result) {
    result.is_empty_shard = !runs.empty() && shard.index >= runs.size();
    const std::function<bool()> prepare_refusal = [&] {
      // A program says what it supports in its reply to a reset.
      test.session().settle();
      const bool is_supported = sut.capabilities().refusals;
      if (is_supported) test.allow_disabled();
      result.skipped_refusals |= !is_supported;
      if (!is_supported && cover == testgen::Cover::Refusals)
        result.incomplete = "this cover needs a program that supports refusals";
      return is_supported;
    };
    for (size_t i = shard.index; i < runs.size(); i += shard.count) {
      std::optional<testing::Departure> departure;
      for (int tries = 0; tries < testing::tries_for_a_choice; ++tries) {
        departure =
            testing::follow_saved_run(runs[i], system, sut, test.session(), budget, cover ? prepare_refusal : nullptr);
        if (!departure || !departure->by_choice) break;
      }
      if (departure) result.incomplete = (runs.size() > 1 ? fmt::format("trace {}: ", i + 1) : "") + departure->why;
    }
  });
}

}  // namespace vervet
