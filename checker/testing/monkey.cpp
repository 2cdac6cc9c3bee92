// The three monkeys. Their requests depend on the seed, the model and the subject's own choices, and on nothing else,
// so a longer test begins with the requests of a shorter one.
#include <algorithm>
#include <array>

#include "testing/examination.hpp"
#include "testing/scout.hpp"

namespace vervet {
namespace testing {
namespace {

/// Short runs try the starts often, and long ones get deep. Each length gets about an equal share of the steps.
constexpr std::array<uint64_t, 5> run_lengths{32, 512, 4096, 32'768, 1'048'576};
constexpr int starts_guessed = 64;

class Romp {
 public:
  Romp(const System& system, SystemUnderTest& subject, Session& session, const MonkeyOptions& options, Budget& budget)
      : signature_(system.signature()),
        subject_(subject),
        session_(session),
        budget_(budget),
        random_(options.seed, options.shard.count > 1 ? "monkey " + std::to_string(options.shard.index) : "monkey"),
        mood_(signature_, random_),
        longest_stall_(std::clamp<uint64_t>(uint64_t{4} * signature_.steps.size(), 64, 512)) {
    if (options.monkey == Monkey::Smart) scout_.emplace(system, budget, random_, mood_);
  }

  /// Returns false if it gave up because no run has a step.
  bool take(uint64_t steps) {
    constexpr uint64_t most_idle_runs = 1000;
    while (taken_ < steps && !session_.model_error()) {
      if (idle_runs_ > most_idle_runs) return false;
      if (!begin_run(any_start())) continue;
      while (taken_ < steps && !is_run_over() && take_one()) continue;
    }
    return true;
  }

 private:
  bool take_one() {
    budget_.throw_if_stopped();
    const bool is_new_mood = mood_.advance(session_.model().state());
    std::optional<Request> request = scout_ && scout_->is_travelling() ? std::nullopt : chore();
    if (!request && scout_) request = scout_->next(session_.model(), is_new_mood);
    if (!request && !scout_) request = any_step();
    if (!request) return false;
    if (request->kind == Request::Kind::Start) return begin_run(request->step);
    if (!session_.play(*request)) return false;
    last_ = request->kind;
    stall_ = session_.model().changed() ? 0 : stall_ + 1;
    idle_runs_ = 0;
    ++length_;
    ++spent_[length_class_];
    ++taken_;
    return true;
  }

  /// Where few of many actions are enabled, a blind guess would seldom get anywhere, so after some it looks.
  std::optional<Request> any_step() {
    constexpr uint64_t guesses = 4;
    constexpr uint64_t guesses_at_a_dead_end = 32;
    if (signature_.steps.empty()) return std::nullopt;
    if (stall_ >= guesses && random_.one_in(guesses)) {
      const std::span<const StepId> enabled = mood_.look_around(session_.model());
      if (!enabled.empty()) return Request{Request::Kind::Step, mood_.one_of(enabled)};
      if (stall_ >= guesses_at_a_dead_end) return std::nullopt;
    }
    return Request{Request::Kind::Step, mood_.any_step()};
  }

  bool begin_run(StepId start) {
    budget_.throw_if_stopped();
    ++idle_runs_;
    if (!session_.play({Request::Kind::Start, start})) return false;
    session_.settle();
    capabilities_ = subject_.capabilities();
    session_.model().keep_history(capabilities_.undo);
    const auto due = [&](size_t i) { return spent_[i] + (run_lengths[i] / 4); };
    for (size_t i = 0; i < run_lengths.size(); ++i) length_class_ = due(i) < due(length_class_) ? i : length_class_;
    length_ = stall_ = 0;
    last_ = Request::Kind::Start;
    return true;
  }

  bool is_run_over() const {
    return (length_ >= run_lengths[length_class_] || stall_ >= longest_stall_) && !(scout_ && scout_->is_travelling());
  }

  StepId any_start() {
    const Range starts = signature_.starts;
    const auto guess = [&] { return StepId{starts.begin + static_cast<uint32_t>(random_.below(starts.size()))}; };
    for (int tries = 0; enabled_starts_.empty() && tries < starts_guessed; ++tries) {
      const StepId start = guess();
      if (session_.model().probe(start) != Outcome::Disabled) return start;
    }
    if (enabled_starts_.empty()) session_.model().list_enabled(starts, enabled_starts_);
    return enabled_starts_[random_.below(enabled_starts_.size())];
  }

  /// Undo and redo come in bursts, to reach back more than one step.
  std::optional<Request> chore() {
    if (!capabilities_.reopen && !capabilities_.undo) return std::nullopt;
    const Tracker& model = session_.model();
    const bool goes_on = (last_ == Request::Kind::Undo || last_ == Request::Kind::Redo) && !random_.one_in(4);
    if (!goes_on && !mood_.wants_chore()) return std::nullopt;
    if (capabilities_.reopen && random_.one_in(goes_on ? 16 : capabilities_.undo ? 3 : 1))
      return Request{Request::Kind::Reopen};
    const bool prefers_redo = random_.one_in(3) != (last_ == Request::Kind::Redo);
    if (model.can_redo() && (prefers_redo || !model.can_undo())) return Request{Request::Kind::Redo};
    return model.can_undo() ? std::optional(Request{Request::Kind::Undo}) : std::nullopt;
  }

  const ModelSignature& signature_;
  SystemUnderTest& subject_;
  Session& session_;
  Budget& budget_;
  Random random_;
  Mood mood_;
  std::optional<Scout> scout_;
  std::vector<StepId> enabled_starts_;
  Capabilities capabilities_;
  Request::Kind last_ = Request::Kind::Start;
  std::array<uint64_t, run_lengths.size()> spent_{};
  size_t length_class_ = 0;
  uint64_t taken_ = 0;
  uint64_t length_ = 0;
  /// Steps since the state last changed, and how many of those mean that the run is stuck.
  uint64_t stall_ = 0;
  uint64_t longest_stall_;
  uint64_t idle_runs_ = 0;
};

}  // namespace
}  // namespace testing

std::string_view to_string(Monkey monkey) {
  constexpr std::array names{"dumb", "vaguely-smart", "smart"};
  return names[static_cast<size_t>(monkey)];
}

TestResult test_with_monkey(const System& system, SystemUnderTest& subject, const MonkeyOptions& options,
                            Budget& budget) {
  const testing::Rules rules{.compares = options.monkey != Monkey::Dumb,
                             .allows_disabled = options.monkey != Monkey::Smart,
                             .runs_until_timeout = !options.steps};
  const auto [index, count] = options.shard;
  const uint64_t steps =
      options.steps ? (*options.steps / count) + (index < *options.steps % count ? 1 : 0) : UINT64_MAX;
  testing::Examination examination(system, subject, rules, budget);
  budget.report_activity("testing");
  return examination.conduct([&](TestResult& result) {
    result.is_empty_shard = steps == 0 && options.steps > 0;
    if (testing::Romp(system, subject, examination.session(), options, budget).take(steps)) return;
    (result.steps == 0 ? result.vacuous : result.incomplete) = "the monkey found no start that enables an action";
  });
}

}  // namespace vervet
