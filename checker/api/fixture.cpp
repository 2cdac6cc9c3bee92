// Makes a fixture a SystemUnderTest, and tests it with the strategies of `vervet test`.
#include <fmt/core.h>

#include <algorithm>
#include <vervet/fixture.hpp>

#include "api/audit.hpp"
#include "api/conversions.hpp"
#include "api/cover_options.hpp"
#include "api/testing.hpp"

namespace vervet::api::detail {
namespace {

class FixtureUnderTest final : public SystemUnderTest {
 public:
  FixtureUnderTest(const MachineSystem& system, const FixtureSpec& spec, const std::source_location& where)
      : system_(system), signature_(system.signature()), spec_(spec), handlers_(signature_.actions.size()) {
    size_t bound = 0;
    for (size_t index = 0; index < handlers_.size(); ++index) {
      for (const FixtureSpec::Handler& handler : spec.handlers) {
        if (handler.action.get() == &system.action(index)) handlers_[index] = &handler;
      }
      if (signature_.is_start(signature_.actions[index])) continue;
      if (handlers_[index] == nullptr) {
        throw Misuse(where,
                     fmt::format("the fixture needs .on(…) for the action '{}'", signature_.actions[index].name));
      }
      ++bound;
    }
    if (bound < spec.handlers.size()) {
      throw Misuse(where, "the fixture has a second .on(…) for an action, or one for an action of another machine");
    }
  }

  Reply perform(Request request) override {
    try {
      if (request.kind == Request::Kind::Step) return {request.step, refuses(request.step)};
      perform_operation(request);
      return {request.step};
    } catch (...) {
      if (request.kind == Request::Kind::Step && spec_.is_refusal()) return {request.step, true};
      throw TestFailure(mismatch_about_exception());
    }
  }

  void compare(const Expectation& expected) override {
    std::vector<Difference> differences;
    const auto attempt = [&](const auto& verify) {
      try {
        verify();
      } catch (Difference& difference) {
        differences.push_back(std::move(difference));
      } catch (...) {
        throw TestFailure(mismatch_about_exception());
      }
    };
    if (expected.result != nullptr) {
      const UnpackedValues result = system_.load_result(expected.step, expected.result);
      attempt([&] { handlers_[signature_.action_index(expected.step)]->verify_result(result[0], result_); });
    }
    const UnpackedValues state = system_.load(expected.state);
    for (const FixtureSpec::Comparison& comparison : spec_.comparisons) {
      attempt([&] { comparison.verify(object_.get(), state[0]); });
    }
    if (!differences.empty()) throw TestFailure(mismatch_about(differences));
  }

  Capabilities capabilities() const override { return {bool(spec_.reopen), bool(spec_.undo)}; }

  std::vector<std::string> variables_never_compared() const override {
    std::vector<std::string> names;
    if (start_.count == 0) return names;
    for (const std::string& name : *system_.show_state(start_.state(0)).keys) {
      if (std::ranges::count(spec_.comparisons, name, &FixtureSpec::Comparison::name) == 0) names.push_back(name);
    }
    return names;
  }

 private:
  /// Takes the step, and returns whether the object refused it, if the object says.
  std::optional<bool> refuses(StepId step) {
    const size_t index = signature_.action_index(step);
    const uint32_t list = number_of(step) - signature_.actions[index].steps.begin;
    if (const std::optional<bool> accepted = handlers_[index]->call(object_.get(), list, result_)) return !*accepted;
    // An object that refuses by throwing has accepted the step.
    return spec_.refusals.empty() ? std::nullopt : std::optional(false);
  }

  void perform_operation(Request request) {
    switch (request.kind) {
      case Request::Kind::Start: return restart(request.step);
      case Request::Kind::Reopen: return spec_.reopen(object_.get());
      case Request::Kind::Undo: return spec_.undo(object_.get());
      case Request::Kind::Redo: return spec_.redo(object_.get());
      case Request::Kind::Step:
      case Request::Kind::Observe:
      case Request::Kind::Close: return;
    }
  }

  void restart(StepId step) {
    Range steps = range_of_one(step);
    system_.expand({blank_.data(), 1}, steps, start_);
    expect(start_.count == 1, "the machine gave no state to start from");
    // The old object may hold a file that the new one needs.
    object_.reset();
    object_ = spec_.make(system_.load(start_.state(0))[0]);
  }

  const MachineSystem& system_;
  const ModelSignature& signature_;
  const FixtureSpec& spec_;
  /// These are in the order of the signature's actions. A start has none.
  std::vector<const FixtureSpec::Handler*> handlers_;
  std::vector<Word> blank_ = std::vector<Word>(signature_.words());
  Successors start_{signature_, 1};
  std::shared_ptr<void> object_;
  std::any result_;
};

}  // namespace

bool BasicFixtureSpec::is_refusal() const {
  return std::ranges::any_of(refusals, [](bool (*recognises)()) { return recognises(); });
}

TestReport run_fixture(const FixtureSpec& spec, const TestOptions& options, const std::source_location& where) {
  const bool plans = options.cover || options.view.pack || options.restart_cost || options.max_length ||
                     options.limits.max_states || options.limits.max_depth;
  refuse_mixed(options.monkey.has_value(), options.steps.has_value(), plans, where);
  Budget budget(limits_from(options.limits));
  MachineSystem system(*spec.machine, false, &budget);
  system.excuse(options.excuse);
  FixtureUnderTest object_under_test(system, spec, where);
  const Conditions conditions = conditions_of(options.view, options.excuse);
  if (options.monkey) {
    MonkeyOptions monkey{.monkey = static_cast<vervet::Monkey>(*options.monkey),
                         .seed = announce_seed(options.seed, where)};
    if (options.steps || options.limits.timeout_seconds) monkey.steps = options.steps;
    const TestResult result = as_library([&] { return test_with_monkey(system, object_under_test, monkey, budget); });
    return report_on(result, monkey.seed, fmt::format("{} monkey", to_string(monkey.monkey)), conditions);
  }
  WalkOptions walks{
      .cover = options.cover.value_or(Cover::Transitions), .view = options.view, .max_length = options.max_length};
  if (options.restart_cost) walks.restart_cost = *options.restart_cost;
  const vervet::testgen::Options cover = cover_options(system, walks);
  TestResult result;
  const auto errors = search_with_audit(options.audit, *spec.machine, options.view, budget, [&] {
    result = as_library([&] { return test_with_cover(system, object_under_test, cover, {}, budget); });
    return result.failure || budget.stopped() ? std::nullopt : std::optional(result.states);
  });
  if (errors) return {report_on_errors(system, *errors)};
  // Walks use no random values, so any seed repeats them.
  return report_on(result, options.seed.value_or(0), fmt::format("cover of {}", to_string(cover.cover)), conditions);
}

}  // namespace vervet::api::detail
