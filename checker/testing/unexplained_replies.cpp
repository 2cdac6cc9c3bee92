#include "testing/unexplained_replies.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vervet::testing {

bool differ_in_kind(const boost::json::value& expected, const boost::json::value& actual) {
  if (expected.is_object() && actual.is_object()) {
    return std::ranges::any_of(expected.get_object(), [&](const boost::json::key_value_pair& entry) {
      const boost::json::value* other = actual.get_object().if_contains(entry.key());
      return other != nullptr && differ_in_kind(entry.value(), *other);
    });
  }
  if (expected.is_array() && actual.is_array()) {
    return !expected.get_array().empty() &&
           std::ranges::any_of(actual.get_array(), [&](const boost::json::value& item) {
             return differ_in_kind(expected.get_array()[0], item);
           });
  }
  // Any value may be an optional one, and a member of an enum is a string or, with a payload, an object.
  const auto may_be_a_member = [](const boost::json::value& value) { return value.is_string() || value.is_object(); };
  return !expected.is_null() && !actual.is_null() && expected.kind() != actual.kind() &&
         !(expected.is_number() && actual.is_number()) && !(may_be_a_member(expected) && may_be_a_member(actual));
}

/// Steps that differ only in the program's choices are one request.
uint64_t UnexplainedReplies::key_of(NodeId source, StepId step) const {
  const ModelSignature& signature = system_.signature();
  return transition_key(source, StepId{outcomes_of(signature, with_choice(signature, step, 0)).begin});
}

void UnexplainedReplies::note_fitting_reply(NodeId source, StepId step) {
  if (by_transition_.empty()) return;
  if (const auto found = by_transition_.find(key_of(source, step)); found != by_transition_.end())
    found->second.has_fitted = true;
}

void UnexplainedReplies::add(const Unexplained& reply, NodeId source, StateNumbering& visited) {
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
  if (is_step)
    ++by_transition_.try_emplace(key_of(source, reply.request.step), Tries{.words = words}).first->second.unexplained;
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
  // A correct program may pass the bound during any one request, but hardly each time that the request is sent.
  constexpr uint32_t most_tries = 16;
  for (const auto& [key, tries] : by_transition_) {
    if (tries.unexplained >= most_tries && !tries.has_fitted) return tries.words;
  }
  return std::nullopt;
}

std::optional<std::string> UnexplainedReplies::why_incomplete(const std::vector<bool>& ran) const {
  const std::optional<std::string> suspect = first_suspect(ran);
  if (!suspect) return std::nullopt;
  return *suspect + "; if the program never passes an assumption, write 'when' in its place";
}

}  // namespace vervet::testing
