#include "testing/session.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
#include "testing/unexplained_replies.hpp"

namespace vervet::testing {

Session::Session(const System& system, SystemUnderTest& sut, bool compares, const std::atomic<bool>& stop)
    : system_(system),
      signature_(system.signature()),
      sut_(sut),
      connection_(sut.connection()),
      ids_(sut.invented_ids()),
      compares_(compares),
      model_(system, &stop),
      possible_(system, &stop),
      stop_(stop),
      obligations_(system, &stop) {}

std::optional<StepId> Session::play(Request request) {
  using enum Request::Kind;
  if (request.kind == Step && steps_left == 0) throw OutOfSteps();
  if (request.kind == Step) --steps_left;
  if (request.kind == Start && (is_lost_ || is_uncertain())) possible_.reset(model_.state());
  is_lost_ &= request.kind != Start;
  may_be_between_steps_ &= request.kind != Start;
  if (request.kind == Start) awaited_.clear();
  waited_in_vain_ = false;
  if (request.kind != Close) {
    if (is_lost_ || (request.kind == Undo && !model_.can_undo()) || (request.kind == Redo && !model_.can_redo()))
      return std::nullopt;
    if (request.kind == Observe) return has_spontaneous_actions() ? watch() : request.step;
    if (has_spontaneous_actions() && request.kind == Step && is_spontaneous(signature_, request.step))
      return await(request.step);
    if (request.has_step() && !model_.names_members(request.step)) return std::nullopt;
    if (lacks_id(request)) {
      lacked_ids_.insert(signature_.action_index(request.step));
      return std::nullopt;
    }
    const bool has_open_step = request.has_step() && (ids_ != nullptr || model_.leaves_a_choice(request.step));
    if (has_spontaneous_actions() || is_uncertain() || has_open_step || splits(request)) return play_open(request);
  }
  before_.assign(model_.state().begin(), model_.state().end());
  const Pending played{request, model_.apply(request)};
  // A program cannot refuse to let time pass, so `elapse` is never sent as a forbidden action.
  const bool is_forbidden_wait = played.outcome == Outcome::Disabled && request.step == signature_.elapse();
  if (played.outcome == Outcome::Cut || is_forbidden_wait) return std::nullopt;
  if (played.outcome == Outcome::Fault) {
    if (compares_ && !model_.fault_of(request).is_cut) {
      settle();
      Requests run = request.kind == Request::Kind::Start ? Requests() : run_;
      run.push_back(request);
      note_model_error(std::move(run));
    }
    if (compares_) return std::nullopt;
    model_.forget_history();
  }
  connection_.send(request, before_.data());
  const size_t window = lockstep || ids_ != nullptr ? 1 : connection_.window();
  if (window == 1 && pending_.empty()) {
    judge(played, perform(request), model_.state().data(), model_.result());
    return request.step;
  }
  pending_.push_back(played);
  expected_.insert(expected_.end(), model_.state().begin(), model_.state().end());
  expected_.insert(expected_.end(), model_.result(), model_.result() + signature_.result_words);
  // Half stay unanswered, so that the program has work while the next ones are chosen.
  if (pending_.size() >= window) settle(pending_.size() - (window / 2));
  return request.step;
}

/// For a request whose effect only the reply can tell.
std::optional<StepId> Session::play_open(Request request) {
  if (awaited_.empty() || request.kind != Request::Kind::Step) return send_open(request);
  const bool has_strayed = !ahead_.empty();
  const std::vector<Word> planned(model_.state().begin(), model_.state().end());
  const std::optional<StepId> taken = send_open(request);
  if (!taken) return taken;
  const std::vector<Obligations::Constraint> unmet = weigh_finding(taken == no_step);
  if (unmet.empty() || !finding_.changed_nothing || is_waiting_rationed()) return taken;
  poll(request, unmet);
  if (is_lost_) return std::nullopt;
  // A step that was only late leaves the run where it was meant to be.
  return !has_strayed && std::ranges::equal(planned, model_.state()) ? request.step : no_step;
}

std::optional<StepId> Session::send_open(Request request) {
  using Way = PossibleStates::Way;
  settle();
  const bool starts = request.kind == Request::Kind::Start;
  if (starts) model_.jump_to(std::vector<Word>(signature_.words()).data());
  const bool was_uncertain = is_uncertain();
  if (starts || !(was_uncertain || has_spontaneous_actions())) possible_.reset(model_.state());
  Ways all = possible_.ways(request);
  const bool is_wait = request.step == signature_.elapse();
  const bool must_be_enabled = is_wait || (!risks_forbidden && (was_uncertain || has_spontaneous_actions()));
  if (all.empty() || (must_be_enabled && possible_.may_be_forbidden(all))) return std::nullopt;
  if (is_wait) {
    // Time stands still until an urgent spontaneous step has come. If the urgent step is the tester's, it cannot wait.
    const auto is_stuck = [&](const Way& way) {
      return way.outcome == Outcome::Disabled &&
             (way.source == 0 ||
              std::ranges::count(possible_.states().edges(), way.source, &StateSet::Edge::source) == 0);
    };
    if (std::ranges::any_of(all, is_stuck)) return std::nullopt;
    std::erase_if(all, [](const Way& way) { return way.outcome == Outcome::Disabled; });
  }
  request.step = all[0].step;
  const bool has_strayed = !starts && !ahead_.empty();
  ahead_.clear();
  if (starts) {
    for (auto& entry : spontaneous_) entry.second.is_assumed = false;
  }
  const std::optional<bool> is_revised = exchange(request, all);
  if (!is_revised) return std::nullopt;
  // What an undo must bring back differs from one possible state to another.
  if (was_uncertain || is_uncertain() || has_spontaneous_actions()) model_.forget_history();
  return *is_revised || has_strayed ? no_step : taken_;
}

std::optional<bool> Session::exchange(Request request, const Ways& all) {
  using Way = PossibleStates::Way;
  if (begin_wait(request, all)) {
    connection_.send_wait(1);
  } else {
    connection_.send(request, possible_.state(0));
  }
  if (ids_ != nullptr && request.kind == Request::Kind::Start) ids_->begin_run(all[0].state);
  const Reply reply = perform(request);

  Ways chosen = ways_chosen(all, request, reply);
  if (ids_ != nullptr) prepare_ids(request, reply, chosen);
  if (!compares_) {
    // Even a test that compares nothing needs the ids, which only a way that fits the reply can bind.
    const auto fitting = std::ranges::find_if(
        chosen, [&](const Way& way) { return ids_ != nullptr && sut_.agrees(expectation_of(way)); });
    if (fitting != chosen.end()) {
      sut_.compare(expectation_of(*fitting));
      chosen.erase(chosen.begin(), fitting);
    }
    const bool is_disallowed = chosen.empty() && reply.refused != true && reply.bad_choice.empty();
    chosen = {chosen.empty() ? all[0] : chosen[0]};
    if (is_disallowed && all[0].outcome != Outcome::Disabled) chosen[0].step = reply.step;
  }
  const size_t direct = chosen.size();
  if (compares_) possible_.add_spontaneous_steps(chosen);
  bool may_be_cut = false;
  Ways agreeing;
  for (const Way& way : chosen) {
    if (compares_ && way.outcome == Outcome::Fault &&
        !system_.step_fault(possible_.state(way.source), way.step).is_cut) {
      follow({way});
      note_model_error(run_);
      is_lost_ = true;
      return std::nullopt;
    }
    if (way.outcome == Outcome::Cut || (compares_ && way.outcome == Outcome::Fault)) {
      may_be_cut = true;
    } else if (!compares_ || sut_.agrees(expectation_of(way))) {
      // The first way that fits binds the new ids, and the others must fit with those.
      if (compares_ && ids_ != nullptr && agreeing.empty()) sut_.compare(expectation_of(way));
      agreeing.push_back(way);
    }
  }
  may_be_cut = may_be_cut && !(agreeing.empty() && has_wrong_kind(expectation_of(chosen[0])));
  if (agreeing.empty() && may_be_cut && on_unexplained) {
    const auto is_cut = [](const Way& way) { return way.outcome == Outcome::Cut || way.outcome == Outcome::Fault; };
    on_unexplained({request, expectation_of(chosen[0]), std::ranges::any_of(std::span(chosen).first(direct), is_cut)});
  }
  may_be_cut = may_be_cut || (agreeing.empty() && ids_ != nullptr && may_fit_with_other_ids(chosen));
  if (agreeing.empty() && !may_be_cut) {
    chosen.resize(direct);
    reject(all, chosen, reply);
  }
  // Only a reply with the whole state shows that the program has not gone beyond a bound.
  is_lost_ = may_be_cut && (agreeing.empty() || !sut_.variables_never_compared().empty());
  if (agreeing.empty()) return std::nullopt;

  if (!awaited_.empty() && request.has_step()) note_finding(std::span(chosen).first(direct), agreeing);
  const std::vector<Word> before = possible_.states()[0];
  const size_t length = run_.size() - 1;
  taken_ = agreeing[0].step;
  const bool is_observe = request.kind == Request::Kind::Observe;
  // A request for a member that is gone leaves no step in the run.
  if (ids_ != nullptr && !is_observe && taken_ == no_step) ids_->discount_request();
  const auto [position, is_revised] = follow(std::move(agreeing));
  if (ids_ != nullptr) finish_unused_ids();
  // Steps that came before the request were not asked for.
  if (!is_observe && position > length) taken_ = no_step;
  if (is_revised) ahead_.clear();
  for (size_t i = position; i < run_.size(); ++i) pass(run_[i], i == position ? reply.refused : std::nullopt);
  if (!is_observe && taken_ == no_step) ahead_.clear();
  if (possible_.states().roots() == 1 || (is_observe && !possible_.states().has_root(before))) {
    for (auto& entry : spontaneous_) entry.second.was_shown |= entry.second.is_assumed;
  }
  is_lost_ |= possible_.is_full();
  return is_lost_ ? std::nullopt : std::optional(is_revised);
}

Expectation Session::expectation_of(const PossibleStates::Way& way) const {
  if (way.outcome != Outcome::Taken || way.step == no_step || !run_.back().has_step())
    return {way.state.data(), nullptr, way.step};
  const bool has_result = run_.back().kind == Request::Kind::Step && signature_.action_of(way.step).has_result;
  return {way.state.data(), has_result ? way.result.data() : nullptr, way.step, possible_.state(way.source)};
}

void Session::pass(Request request, std::optional<bool> refused) {
  const Outcome outcome = model_.apply(request);
  Expectation expected{model_.state().data(), nullptr, request.step};
  if (request.kind == Request::Kind::Step && is_spontaneous(signature_, request.step)) {
    SpontaneousAction& action = spontaneous_[signature_.action_index(request.step)];
    action.was_followed = action.is_assumed = true;
    ahead_.push_back(request.step);
    refused.reset();
  } else if (compares_ && request.kind == Request::Kind::Step && outcome == Outcome::Taken &&
             signature_.action_of(request.step).has_result) {
    expected.result = model_.result();
  }
  if (on_passed) on_passed({request, outcome, expected, refused});
}

Session::Ways Session::ways_chosen(const Ways& ways, Request request, const Reply& reply) {
  using Way = PossibleStates::Way;
  Ways chosen = ways;
  if (request.has_step() && has_observed(signature_.action_of(request.step))) {
    chosen = reply.bad_choice.empty() ? possible_.ways_like(request.step, reply.step) : Ways();
    std::erase_if(chosen, [&](const Way& way) { return !sut_.chose_members(possible_.state(way.source), way.step); });
    std::ranges::copy_if(ways, std::back_inserter(chosen),
                         [](const Way& way) { return way.outcome == Outcome::Disabled; });
    std::ranges::stable_sort(chosen, {}, &Way::source);
  }
  if (request.kind == Request::Kind::Observe) return chosen;
  std::erase_if(chosen, [&](const Way& way) { return reply.refused == (way.outcome != Outcome::Disabled); });
  return chosen;
}

PossibleStates::Change Session::follow(Ways ways) {
  const std::vector<Word> source = possible_.states()[ways[0].source];
  const size_t length = run_.size() - 1;
  const PossibleStates::Change change = possible_.advance(std::move(ways), run_);
  const auto passed = std::span(run_).first(change.position);
  if (change.is_revised) {
    for (auto& [index, action] : spontaneous_) {
      action.is_assumed = std::ranges::any_of(passed, [&, steps = signature_.actions[index].steps](Request request) {
        return request.has_step() && steps.contains(number_of(request.step));
      });
    }
    if (on_revised) on_revised(passed);
  } else {
    for (const Request request : passed.subspan(length)) pass(request);
  }
  model_.jump_to(source.data());
  return change;
}

bool Session::has_wrong_kind(const Expectation& expected) try {
  // An id may be a string or a number, whatever the model has in its place.
  if (ids_ == nullptr) sut_.compare(expected);
  return false;
} catch (const TestFailure& failed) {
  return failed.mismatch.cause == Mismatch::Cause::Difference &&
         differ_in_kind(failed.mismatch.expected, failed.mismatch.actual);
}

/// Fails for a reply that no way explains. It is held against the likeliest one.
void Session::reject(const Ways& all, const Ways& chosen, const Reply& reply) {
  if (chosen.empty() && reply.refused != true && all[0].outcome != Outcome::Disabled) {
    if (!reply.bad_choice.empty()) throw TestFailure(Mismatch::Cause::BadReply, std::string(reply.bad_choice));
    // The trace shows the arguments, with their concrete values.
    run_.back().step = reply.step;
    throw TestFailure(Mismatch::Cause::Difference,
                      fmt::format("the program made a choice for {} that the model does not allow here",
                                  signature_.action_of(reply.step).name));
  }
  const PossibleStates::Way& way = chosen.empty() ? all[0] : chosen[0];
  const std::vector<Word> source = possible_.states()[way.source];
  Expectation expected = expectation_of(way);
  if (expected.source != nullptr) expected.source = source.data();
  follow({way});
  if (way.step == no_step && way.then.empty()) run_.push_back({Request::Kind::Observe});
  // A refusal is wrong for any step that is enabled, even one that is an error.
  const Outcome outcome = model_.apply(run_.back()) == Outcome::Disabled ? Outcome::Disabled : Outcome::Taken;
  try {
    if (way.step == no_step) sut_.compare({model_.state().data()});
    if (ids_ != nullptr && expected.source != nullptr && reply.refused != true) sut_.compare(expected);
    if (way.step == no_step && way.outcome == Outcome::Disabled && reply.refused == false)
      throw TestFailure(Mismatch::Cause::Difference, "the program accepted an action on a member that is gone");
    judge({run_.back(), outcome}, reply, model_.state().data(), model_.result());
  } catch (TestFailure& failed) {
    if (chosen.size() > 1 && failed.mismatch.cause == Mismatch::Cause::Difference) {
      failed.mismatch.message +=
          has_spontaneous_actions()
              ? "; no other state that the program may be in fits either"
              : fmt::format("; none of the {} outcomes that it allows fits", with_commas(chosen.size()));
    }
    throw;
  }
  throw TestFailure(Mismatch::Cause::Difference, "the program gave two answers to the same comparison");
}

void Session::settle(size_t count) {
  const size_t stride = signature_.words() + signature_.result_words;
  while (answered_ < count) {
    const Word* state = expected_.data() + (answered_ * stride);
    const Pending played = pending_[answered_++];
    judge(played, perform(played.request), state, state + signature_.words());
  }
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<ptrdiff_t>(count));
  expected_.erase(expected_.begin(), expected_.begin() + static_cast<ptrdiff_t>(count * stride));
  answered_ = 0;
}

Requests Session::abandon(bool restart) {
  Requests unanswered;
  for (size_t i = answered_; i < pending_.size(); ++i) unanswered.push_back(pending_[i].request);
  run_.clear();
  ahead_.clear();
  pending_.clear();
  expected_.clear();
  answered_ = 0;
  connection_.abandon(restart);
  return unanswered;
}

Reply Session::perform(Request request) {
  if (request.kind == Request::Kind::Start && !joins_runs) {
    if (past_.size() > requests_to_remember) past_.clear();
    if (requests_to_remember > 0) past_.insert(past_.end(), run_.begin(), run_.end());
    run_.clear();
  }
  if (ids_ != nullptr && run_.empty()) ids_->forget_history();
  if (ids_ != nullptr && request.kind != Request::Kind::Observe) ids_->count_request();
  run_.push_back(request);
  Reply reply = sut_.perform(request);
  if (request.kind == Request::Kind::Start) says_refusals_ = sut_.capabilities().refusals;
  if (request.kind == Request::Kind::Step && says_refusals_ && !reply.refused) reply.refused = false;
  return reply;
}

void Session::judge(const Pending& played, const Reply& reply, const Word* state, const Word* result) {
  const auto [request, outcome] = played;
  Expectation expected{state, nullptr, request.step};
  if (compares_ && request.kind != Request::Kind::Close) {
    if (outcome == Outcome::Taken && reply.refused == true) reject_refusal(request, state);
    const bool is_step = request.kind == Request::Kind::Step;
    if (is_step && outcome == Outcome::Taken && signature_.result_words > 0 &&
        signature_.action_of(request.step).has_result)
      expected.result = result;
    if (is_step && outcome == Outcome::Disabled && reply.refused == false) reject_acceptance(expected);
    sut_.compare(expected);
  }
  if (on_passed) on_passed({request, outcome, expected, reply.refused});
}

void Session::reject_acceptance(const Expectation& expected) {
  Mismatch mismatch;
  try {
    // Where the program may be in other states too, a difference from this one need not be wrong.
    if (!has_spontaneous_actions()) sut_.compare(expected);
  } catch (const TestFailure& difference) {
    if (difference.mismatch.cause != Mismatch::Cause::Difference) throw;
    mismatch = difference.mismatch;
  }
  mismatch.message =
      fmt::format("the program accepted {}, which the model forbids here{}{}", signature_.action_of(expected.step).name,
                  mismatch.message.empty() ? "" : "; ", mismatch.message);
  mismatch.expected["refused"] = true;
  mismatch.actual["refused"] = false;
  throw TestFailure(std::move(mismatch));
}

void Session::reject_refusal(Request request, const Word* state) {
  Mismatch mismatch;
  try {
    sut_.compare({state, nullptr, request.step});
  } catch (const TestFailure& difference) {
    mismatch = difference.mismatch;
  }
  mismatch.cause = Mismatch::Cause::Difference;
  mismatch.message =
      request.kind == Request::Kind::Step
          ? fmt::format("the program refused {}, which the model enables", signature_.action_of(request.step).name)
          : fmt::format("the program refused to {}", to_string(request.kind));
  mismatch.actual["refused"] = true;
  throw TestFailure(std::move(mismatch));
}

void Session::note_model_error(Requests run) {
  if (!model_error_) model_error_ = std::move(run);
}

}  // namespace vervet::testing
