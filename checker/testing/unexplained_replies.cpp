#include "testing/unexplained_replies.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vervet::testing {

void UnexplainedReplies::add(const Unexplained& reply, StateNumbering& visited) {
  if (in_a_visited_state_) return;
  const ModelSignature& signature = system_.signature();
  const bool is_visited = !reply.has_cut_outcome && fits_a_visited_state(visited);
  Mismatch mismatch;
  try {
    sut_.compare(reply.expected);
  } catch (const TestFailure& failed) {
    mismatch = failed.mismatch;
  }
  const bool is_step = reply.request.kind == Request::Kind::Step;
  const std::string words =
      fmt::format("a reply to {} fits no run within the assumptions{}{}",
                  is_step ? signature.action_of(reply.request.step).name : std::string(to_string(reply.request.kind)),
                  mismatch.message.empty() ? "" : ": ", mismatch.message);
  if (is_visited) in_a_visited_state_ = words;
  if (is_step) by_action_.try_emplace(signature.action_index(reply.request.step), words);
  if (reply.has_cut_outcome) return;
  const Value state = system_.show_state(reply.expected.state);
  for (const Mismatch::Row& row : mismatch.rows) {
    if (row.differs && state.keys != nullptr && std::ranges::count(*state.keys, row.name) > 0)
      by_variable_.try_emplace(row.name, words);
  }
}

bool UnexplainedReplies::fits_a_visited_state(StateNumbering& visited) {
  constexpr NodeId most_states_tried = 4096;
  std::vector<Word> state(system_.signature().words());
  for (NodeId node = 1; node <= visited.size() && node <= most_states_tried; ++node) {
    visited.load(node, state.data());
    if (sut_.agrees({state.data()})) return true;
  }
  return false;
}

void UnexplainedReplies::note_spontaneous_step(const Word* source, const Word* target) {
  const Value before = system_.show_state(source);
  const Value after = system_.show_state(target);
  for (size_t i = 0; before.keys != nullptr && i < before.items.size(); ++i) {
    if (before.items[i] != after.items[i]) changing_.insert((*before.keys)[i]);
  }
}

std::optional<std::string> UnexplainedReplies::first_suspect(const std::vector<bool>& ran) const {
  if (in_a_visited_state_) return in_a_visited_state_;
  for (const auto& [name, words] : by_variable_) {
    if (!changing_.contains(name)) return words;
  }
  for (const auto& [action, words] : by_action_) {
    if (!ran[action] && !system_.signature().actions[action].is_excused()) return words;
  }
  return std::nullopt;
}

std::optional<std::string> UnexplainedReplies::why_incomplete(const std::vector<bool>& ran) const {
  const std::optional<std::string> suspect = first_suspect(ran);
  if (!suspect) return std::nullopt;
  return *suspect + "; if the program never passes an assumption, write 'when' in its place";
}

}  // namespace vervet::testing
