#include "testing/session.hpp"

#include <fmt/core.h>

namespace vervet::testing {

Session::Session(const System& system, SystemUnderTest& sut, bool compares, const std::atomic<bool>& stop)
    : signature_(system.signature()),
      sut_(sut),
      connection_(sut.connection()),
      compares_(compares),
      model_(system, &stop) {}

std::optional<StepId> Session::play(Request request) {
  if (request.has_step() && model_.is_observed(request.step)) return play_observed(request);
  const Pending played{request, model_.apply(request)};
  if (played.outcome == Outcome::Cut) return std::nullopt;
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
  connection_.send(request);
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

std::optional<StepId> Session::play_observed(Request request) {
  settle();
  const std::optional<StepId> allowed = model_.enabled_like(request.step);
  if (!allowed && model_.is_cut(request.step)) return std::nullopt;
  request.step = allowed.value_or(request.step);
  connection_.send(request);
  const Reply reply = perform(request);
  const bool chose = allowed && reply.refused != true;
  if (chose && !reply.bad_choice.empty() && compares_)
    throw TestFailure(Mismatch::Cause::BadReply, std::string(reply.bad_choice));
  if (chose && reply.bad_choice.empty()) {
    request.step = reply.step;
    run_.back() = request;
  }
  const Outcome outcome = model_.apply(request);
  // The program has chosen to go where the model stops, so the run can be followed no further.
  if (outcome == Outcome::Cut) return std::nullopt;
  if (compares_ && outcome == Outcome::Fault) {
    if (!model_.fault_of(request).is_imposed_bound) note_model_error(run_);
    return std::nullopt;
  }
  if (compares_ && chose && outcome == Outcome::Disabled) {
    // The trace shows the arguments, with their concrete values.
    throw TestFailure(Mismatch::Cause::Difference,
                      fmt::format("the program made a choice for {} that the model does not allow here",
                                  signature_.action_of(request.step).name));
  }
  judge({request, outcome}, reply, model_.state().data(), model_.result());
  return request.step;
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
