#include "testing/session.hpp"

#include <fmt/core.h>

namespace vervet::testing {
namespace {

[[noreturn]] void complain(Mismatch::Cause cause, std::string message) {
  throw TestFailure({.cause = cause, .message = std::move(message)});
}

}  // namespace

Session::Session(const System& system, SystemUnderTest& subject, bool compares, const std::atomic<bool>* stop)
    : signature_(system.signature()), subject_(subject), compares_(compares), model_(system, stop) {}

std::optional<StepId> Session::play(Request request) {
  if (request.has_step() && model_.is_observed(request.step)) return play_observed(request);
  const Waiting played{request, model_.apply(request)};
  if (played.outcome == Outcome::Fault) {
    if (compares_ && !model_.fault_of(request).at_bound) {
      settle();
      Requests run = request.kind == Request::Kind::Start ? Requests() : run_;
      run.push_back(request);
      note_model_error(std::move(run));
    }
    if (compares_) return std::nullopt;
    model_.forget_history();
  }
  subject_.announce(request);
  const size_t lookahead = lockstep ? 1 : subject_.lookahead();
  if (lookahead == 1 && waiting_.empty()) {
    judge(played, perform(request).refused == true, model_.state().data(), model_.result());
    return request.step;
  }
  waiting_.push_back(played);
  expected_.insert(expected_.end(), model_.state().begin(), model_.state().end());
  expected_.insert(expected_.end(), model_.result(), model_.result() + signature_.result_words);
  // Half stay out, so that the subject has work while the next are planned.
  if (waiting_.size() >= lookahead) settle(waiting_.size() - (lookahead / 2));
  return request.step;
}

std::optional<StepId> Session::play_observed(Request request) {
  settle();
  const std::optional<StepId> allowed = model_.enabled_like(request.step);
  request.step = allowed.value_or(request.step);
  subject_.announce(request);
  const Reply reply = perform(request);
  const bool chose = allowed && reply.refused != true;
  if (chose && !reply.bad_choice.empty() && compares_)
    complain(Mismatch::Cause::BadReply, std::string(reply.bad_choice));
  if (chose && reply.bad_choice.empty()) run_.back().step = request.step = reply.step;
  const Outcome outcome = model_.apply(request);
  if (compares_ && outcome == Outcome::Fault) {
    if (!model_.fault_of(request).at_bound) note_model_error(run_);
    return std::nullopt;
  }
  if (compares_ && chose && outcome == Outcome::Disabled) {
    // The trace shows the arguments, with the values that were drawn for them.
    complain(Mismatch::Cause::Difference,
             fmt::format("the program made a choice for {} that the model does not allow here",
                         signature_.action_of(request.step).name));
  }
  judge({request, outcome}, reply.refused == true, model_.state().data(), model_.result());
  return request.step;
}

void Session::settle(size_t count) {
  const size_t stride = signature_.words() + signature_.result_words;
  while (heard_ < count) {
    const Word* state = expected_.data() + (heard_ * stride);
    const Waiting played = waiting_[heard_++];
    judge(played, perform(played.request).refused == true, state, state + signature_.words());
  }
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(count));
  expected_.erase(expected_.begin(), expected_.begin() + static_cast<ptrdiff_t>(count * stride));
  heard_ = 0;
}

Requests Session::abandon(bool afresh) {
  Requests unheard;
  for (size_t i = heard_; i < waiting_.size(); ++i) unheard.push_back(waiting_[i].request);
  run_.clear();
  waiting_.clear();
  expected_.clear();
  heard_ = 0;
  subject_.abandon(afresh);
  return unheard;
}

Reply Session::perform(Request request) {
  if (request.kind == Request::Kind::Start && !joins_runs) {
    if (past_.size() > moves_to_remember) past_.clear();
    if (moves_to_remember > 0) past_.insert(past_.end(), run_.begin(), run_.end());
    run_.clear();
  }
  run_.push_back(request);
  return subject_.perform(request);
}

void Session::judge(const Waiting& played, bool refused, const Word* state, const Word* result) {
  const auto [request, outcome] = played;
  if (compares_ && request.kind != Request::Kind::Close) {
    if (refused && outcome == Outcome::Taken) reject_refusal(request, state);
    const bool has_result = signature_.result_words > 0 && request.kind == Request::Kind::Step &&
                            outcome == Outcome::Taken && signature_.action_of(request.step).has_result;
    subject_.compare({state, has_result ? result : nullptr, request.step});
  }
  if (on_passed) on_passed({request, outcome, state});
}

void Session::reject_refusal(Request request, const Word* state) {
  Mismatch mismatch;
  try {
    subject_.compare({state, nullptr, request.step});
  } catch (const TestFailure& difference) {
    mismatch = difference.mismatch;
  }
  mismatch.cause = Mismatch::Cause::Difference;
  mismatch.message =
      request.kind == Request::Kind::Step
          ? fmt::format("the program refused {}, which the model enables", signature_.action_of(request.step).name)
          : fmt::format("the program refused to {}", to_string(request.kind));
  if (mismatch.actual_json.empty()) mismatch.actual_json = R"({"refused":true})";
  throw TestFailure(std::move(mismatch));
}

void Session::note_model_error(Requests run) {
  if (!model_error_) model_error_ = std::move(run);
}

}  // namespace vervet::testing
