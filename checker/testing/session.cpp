#include "testing/session.hpp"

#include <fmt/core.h>

namespace vervet::testing {
namespace {

[[noreturn]] void complain(Complaint::Cause cause, std::string message) {
  throw Misbehaved({.cause = cause, .message = std::move(message)});
}

}  // namespace

Session::Session(const System& system, SystemUnderTest& subject, bool compares, const std::atomic<bool>* stop)
    : signature_(system.signature()), subject_(subject), compares_(compares), model_(system, stop) {}

std::optional<StepId> Session::play(Move move) {
  if (move.has_step() && model_.is_observed(move.step)) return play_observed(move);
  const Waiting played{move, model_.apply(move)};
  if (played.outcome == Outcome::Fault) {
    if (compares_ && !model_.fault_of(move).at_bound) {
      settle();
      Moves run = move.kind == Move::Kind::Start ? Moves() : run_;
      run.push_back(move);
      note_model_error(std::move(run));
    }
    if (compares_) return std::nullopt;
    model_.forget_history();
  }
  subject_.announce(move);
  const size_t lookahead = lockstep ? 1 : subject_.lookahead();
  if (lookahead == 1 && waiting_.empty()) {
    judge(played, perform(move).refused, model_.state().data(), model_.result());
    return move.step;
  }
  waiting_.push_back(played);
  expected_.insert(expected_.end(), model_.state().begin(), model_.state().end());
  expected_.insert(expected_.end(), model_.result(), model_.result() + signature_.result_words);
  // Half stay out, so that the subject has work while the next are planned.
  if (waiting_.size() >= lookahead) settle(waiting_.size() - (lookahead / 2));
  return move.step;
}

std::optional<StepId> Session::play_observed(Move move) {
  settle();
  const std::optional<StepId> allowed = model_.enabled_like(move.step);
  move.step = allowed.value_or(move.step);
  subject_.announce(move);
  const Reply reply = perform(move);
  const bool chose = allowed && !reply.refused;
  if (chose && !reply.bad_choice.empty() && compares_)
    complain(Complaint::Cause::BadReply, std::string(reply.bad_choice));
  if (chose && reply.bad_choice.empty()) run_.back().step = move.step = reply.step;
  const Outcome outcome = model_.apply(move);
  if (compares_ && outcome == Outcome::Fault) {
    if (!model_.fault_of(move).at_bound) note_model_error(run_);
    return std::nullopt;
  }
  if (compares_ && chose && outcome == Outcome::Disabled) {
    // The trace shows the arguments, with the values that were drawn for them.
    complain(Complaint::Cause::Difference,
             fmt::format("the program made a choice for {} that the model does not allow here",
                         signature_.action_of(move.step).name));
  }
  judge({move, outcome}, reply.refused, model_.state().data(), model_.result());
  return move.step;
}

void Session::settle(size_t count) {
  const size_t stride = signature_.words() + signature_.result_words;
  while (heard_ < count) {
    const Word* state = expected_.data() + (heard_ * stride);
    const Waiting played = waiting_[heard_++];
    judge(played, perform(played.move).refused, state, state + signature_.words());
  }
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(count));
  expected_.erase(expected_.begin(), expected_.begin() + static_cast<ptrdiff_t>(count * stride));
  heard_ = 0;
}

Moves Session::abandon(bool afresh) {
  Moves unheard;
  for (size_t i = heard_; i < waiting_.size(); ++i) unheard.push_back(waiting_[i].move);
  run_.clear();
  waiting_.clear();
  expected_.clear();
  heard_ = 0;
  subject_.abandon(afresh);
  return unheard;
}

Reply Session::perform(Move move) {
  if (move.kind == Move::Kind::Start && !joins_runs) {
    if (past_.size() > moves_to_remember) past_.clear();
    if (moves_to_remember > 0) past_.insert(past_.end(), run_.begin(), run_.end());
    run_.clear();
  }
  run_.push_back(move);
  return subject_.perform(move);
}

void Session::judge(const Waiting& played, bool refused, const Word* state, const Word* result) {
  const auto [move, outcome] = played;
  if (compares_ && move.kind != Move::Kind::Close) {
    if (refused && outcome == Outcome::Taken) reject_refusal(move, state);
    const bool has_result = signature_.result_words > 0 && move.kind == Move::Kind::Step && outcome == Outcome::Taken &&
                            signature_.action_of(move.step).has_result;
    subject_.compare({state, has_result ? result : nullptr, move.step});
  }
  if (on_passed) on_passed({move, outcome, state});
}

void Session::reject_refusal(Move move, const Word* state) {
  Complaint complaint;
  try {
    subject_.compare({state, nullptr, move.step});
  } catch (const Misbehaved& difference) {
    complaint = difference.complaint;
  }
  complaint.cause = Complaint::Cause::Difference;
  complaint.message = move.kind == Move::Kind::Step ? fmt::format("the program refused {}, which the model enables",
                                                                  signature_.action_of(move.step).name)
                                                    : fmt::format("the program refused to {}", to_string(move.kind));
  if (complaint.actual_json.empty()) complaint.actual_json = R"({"refused":true})";
  throw Misbehaved(std::move(complaint));
}

void Session::note_model_error(Moves run) {
  if (!model_error_) model_error_ = std::move(run);
}

}  // namespace vervet::testing
