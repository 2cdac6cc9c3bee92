#include "testing/session.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace vervet::testing {

Session::Session(const System& system, SystemUnderTest& sut, bool compares, const std::atomic<bool>& stop)
    : system_(system),
      signature_(system.signature()),
      sut_(sut),
      connection_(sut.connection()),
      compares_(compares),
      model_(system, &stop),
      possible_(system, &stop) {}

std::optional<StepId> Session::play(Request request) {
  using enum Request::Kind;
  if (request.kind == Start && (is_lost_ || is_uncertain())) possible_.reset(model_.state());
  is_lost_ &= request.kind != Start;
  if (request.kind != Close) {
    if (is_lost_ || (request.kind == Undo && !model_.can_undo()) || (request.kind == Redo && !model_.can_redo()))
      return std::nullopt;
    if (request.has_step() && !model_.names_members(request.step)) return std::nullopt;
    if (is_uncertain() || (request.has_step() && model_.leaves_a_choice(request.step))) return play_open(request);
  }
  before_.assign(model_.state().begin(), model_.state().end());
  const Pending played{request, model_.apply(request)};
  // A program cannot refuse to let time pass, so `elapse` is never sent as a forbidden action.
  const bool is_forbidden_wait = played.outcome == Outcome::Disabled && request.step == signature_.elapse();
  if (played.outcome == Outcome::Cut || is_forbidden_wait) return std::nullopt;
  if (played.outcome == Outcome::Fault) {
    if (compares_ && !model_.fault_of(request).is_imposed_bound) {
      settle();
      Requests run = request.kind == Request::Kind::Start ? Requests() : run_;
      run.push_back(request);
      note_model_error(std::move(run));
    }
    if (compares_) return std::nullopt;
    model_.forget_history();
  }
  connection_.send(request, before_.data());
  const size_t window = lockstep ? 1 : connection_.window();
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
  using Way = PossibleStates::Way;
  settle();
  if (request.kind == Request::Kind::Start) model_.jump_to(std::vector<Word>(signature_.words()).data());
  const bool was_uncertain = is_uncertain();
  if (!was_uncertain) possible_.reset(model_.state());
  const Ways all = possible_.ways(request);
  const bool must_be_enabled = (was_uncertain && !risks_forbidden) || request.step == signature_.elapse();
  if (all.empty() || (must_be_enabled && std::ranges::count(all, Outcome::Disabled, &Way::outcome) > 0))
    return std::nullopt;
  request.step = all[0].step;
  connection_.send(request, possible_.state(0));
  const Reply reply = perform(request);

  Ways chosen = ways_chosen(all, request, reply);
  if (!compares_) {
    const bool is_disallowed = chosen.empty() && reply.refused != true && reply.bad_choice.empty();
    chosen = {chosen.empty() ? all[0] : chosen[0]};
    if (is_disallowed && all[0].outcome != Outcome::Disabled) chosen[0].step = reply.step;
  }
  bool may_be_cut = false;
  Ways agreeing;
  for (const Way& way : chosen) {
    if (compares_ && way.outcome == Outcome::Fault &&
        !system_.step_fault(possible_.state(way.source), way.step).is_imposed_bound) {
      follow({way});
      note_model_error(run_);
      is_lost_ = true;
      return std::nullopt;
    }
    const bool has_result = way.outcome == Outcome::Taken && request.kind == Request::Kind::Step &&
                            signature_.action_of(way.step).has_result;
    if (way.outcome == Outcome::Cut || (compares_ && way.outcome == Outcome::Fault)) {
      may_be_cut = true;
    } else if (!compares_ || sut_.agrees({way.state.data(), has_result ? way.result.data() : nullptr, way.step})) {
      agreeing.push_back(way);
    }
  }
  if (agreeing.empty() && !may_be_cut) reject(all, chosen, reply);
  // Only a reply with the whole state shows that the program has not gone beyond a bound.
  is_lost_ = may_be_cut && (agreeing.empty() || !sut_.variables_never_compared().empty());
  if (agreeing.empty()) return std::nullopt;

  const bool is_revised = follow(std::move(agreeing));
  request = run_.back();
  const Outcome outcome = model_.apply(request);
  // What an undo must bring back differs from one possible state to another.
  if (was_uncertain || is_uncertain()) model_.forget_history();
  judge({request, outcome}, reply, model_.state().data(), model_.result());
  overflowed_ |= possible_.size() > PossibleStates::most_states;
  is_lost_ |= possible_.is_full();
  if (is_lost_) return std::nullopt;
  return is_revised ? no_step : request.step;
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
  std::erase_if(chosen, [&](const Way& way) { return reply.refused == (way.outcome != Outcome::Disabled); });
  return chosen;
}

bool Session::follow(Ways ways) {
  run_.back().step = ways[0].step;
  model_.jump_to(possible_.state(ways[0].source));
  const std::vector<StepId> revised = possible_.advance(std::move(ways));
  for (size_t i = 0; i < revised.size(); ++i) run_[run_.size() - 1 - revised.size() + i].step = revised[i];
  if (!revised.empty() && on_revised) on_revised();
  return !revised.empty();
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
  follow({way});
  // A refusal is wrong for any step that is enabled, even one that is an error.
  const Outcome outcome = model_.apply(run_.back()) == Outcome::Disabled ? Outcome::Disabled : Outcome::Taken;
  try {
    judge({run_.back(), outcome}, reply, model_.state().data(), model_.result());
  } catch (TestFailure& failed) {
    if (chosen.size() > 1 && failed.mismatch.cause == Mismatch::Cause::Difference)
      failed.mismatch.message +=
          fmt::format("; none of the {} outcomes that it allows fits", with_commas(chosen.size()));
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
  run_.push_back(request);
  return sut_.perform(request);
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
    sut_.compare(expected);
    if (is_step && outcome == Outcome::Disabled && reply.refused == false) {
      throw TestFailure({.message = fmt::format("the program accepted {}, which the model forbids here",
                                                signature_.action_of(request.step).name),
                         .expected = {{"refused", true}},
                         .actual = {{"refused", false}}});
    }
  }
  if (on_passed) on_passed({request, outcome, expected, reply.refused});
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
