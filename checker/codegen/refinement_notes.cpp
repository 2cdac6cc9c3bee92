// The sentences that go with a counterexample to a `refines`.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "codegen/refinement_mapping.hpp"
#include "support/text.hpp"
#include "system/shown_trace.hpp"

namespace vervet::codegen {
namespace {

std::string changes_between(const Value& before, const Value& after) {
  const std::vector<std::string> changes = list_changes(before, after);
  return changes.empty() ? "no change" : join(changes);
}

}  // namespace

/// A record of the other model's variables, as the mapping gives them.
Value RefinementMapping::show_image(const Word* state) const {
  const Images image = images_of(state, 1, nullptr);
  if (image.exists[0]) {
    Value shown = abstract_->show_state(image[0]);
    if (shown.items.size() == variables_.size()) return shown;
  }
  std::vector<Word> values(values_->words());
  values_->project(state, values.data());
  return values_->show(values.data());
}

std::string RefinementMapping::why_no_image(const Word* state) const {
  std::vector<Word> values(values_->words());
  values_->project(state, values.data());
  std::vector<Word> image(abstract_->signature().words());
  const Word* value = values.data();
  size_t i = 0;
  for (; i + 1 < variables_.size() && translations_[i].apply(value, 0, image.data(), variables_[i]->offset); ++i)
    value += words_for(refinement_.mapping[i]->result->bits);
  return fmt::format("{} is outside its type in {}, which is {}", list_fields(values_->show(values.data()))[i],
                     refinement_.path, to_string(*variables_[i]->type));
}

std::string RefinementMapping::why_no_step(const Trace& trace) const {
  const Word* state = trace.state(trace.length() - 1);
  const StepId step = trace.step(trace.length());
  const std::string label = show_step(concrete_, state, step).label();
  const Images before = images_of(state, 1, nullptr);
  const Value shown = abstract_->show_state(before[0]);
  const Namesake* namesake = namesake_of(step);
  if (namesake == nullptr) {
    return fmt::format("{} must change nothing in {}{}", label, refinement_.path,
                       hidden_steps_.empty()
                           ? ", because each action there has a namesake here"
                           : ", or be one of its actions that has no namesake here; none makes this change");
  }
  std::vector<std::string> outcomes;
  for_each_step(before, std::array{0U}, candidates_for(step), nullptr, [&](const AbstractStep& candidate) {
    if (!has_same_arguments(state, step, before[0], candidate.step)) return;
    std::string outcome = "is an error";
    if (candidate.target != nullptr) {
      const std::vector<std::string> changes = list_changes(shown, abstract_->show_state(candidate.target));
      outcome = changes.empty() ? "changes nothing" : "gives " + join(changes);
      if (namesake->result)
        outcome += " and returns " + to_string(abstract_->show_result(candidate.step, candidate.result));
    }
    if (std::ranges::count(outcomes, outcome) == 0) outcomes.push_back(std::move(outcome));
  });
  if (constexpr size_t most_listed = 6; outcomes.size() > most_listed) {
    outcomes.resize(most_listed);
    outcomes.back() = "…";
  }
  return fmt::format("but in {}, {} {}", refinement_.path, label,
                     outcomes.empty() ? "is not enabled there" : join(outcomes, "; or "));
}

std::string RefinementMapping::why_unfair(const Trace& trace) const {
  const size_t loop = trace.loop().value_or(trace.length());
  const size_t length = std::max<size_t>(1, trace.length() - loop);
  std::vector<TransitionSource> origins;
  for (uint32_t i = 0; i < length; ++i)
    origins.push_back({i, loop < trace.length() ? trace.step(loop + i + 1) : no_step});
  const PredicateBatch cases{trace.state(loop), static_cast<uint32_t>(length), origins.data()};
  for (const ir::RefinedConstraint& constraint : constraints_) {
    const std::vector<Match> enabled = find_enabled(cases, constraint);
    const auto first = std::ranges::find(enabled, Match::Yes);
    if (first == enabled.end() || (!constraint.strong && std::ranges::count(enabled, Match::No) > 0)) continue;
    if (std::ranges::count(find_taken(cases, constraint), Match::No) < std::ssize(enabled)) continue;
    const Images image = images_of(trace.state(loop + static_cast<size_t>(first - enabled.begin())), 1, nullptr);
    std::string label;
    for_each_step(image, std::array{0U}, constraint.steps, nullptr, [&](const AbstractStep& found) {
      if (label.empty() && is_part_of(constraint, image[0], found.step, nullptr))
        label = show_step(*abstract_, image[0], found.step).label();
    });
    return fmt::format("in {}, {} is {}, and is never taken although it {}", refinement_.path, label,
                       constraint.strong ? "strongly fair" : "fair",
                       constraint.strong ? "is enabled again and again" : "stays enabled");
  }
  return "this run breaks a 'fair' line of " + refinement_.path;
}

std::vector<std::string> RefinementMapping::explain(PropertyKind kind, const Trace& trace) const {
  std::vector<std::string> notes{fmt::format("mapped to {}, this run is:", refinement_.path)};
  Value before = show_image(trace.state(0));
  notes.push_back("  0  start: " + join(list_fields(before)));
  const ShownTrace shown = show_trace(concrete_, trace);
  for (size_t position = 1; position <= trace.length(); ++position) {
    const ShownStep step = shown.step(position);
    Value after = show_image(trace.state(position));
    const bool is_namesake = namesake_of(trace.step(position)) != nullptr;
    const bool is_last = position == trace.length();
    if (is_namesake || is_last || after != before) {
      notes.push_back(fmt::format("{:>3}  {}: {}{}", position, step.label(), changes_between(before, after),
                                  is_namesake && step.result ? ", returns " + to_string(*step.result) : ""));
    }
    before = std::move(after);
  }
  const Word* last = trace.state(trace.length());
  if (kind == PropertyKind::Ltl) {
    notes.push_back(why_unfair(trace));
  } else if (!images_of(last, 1, nullptr).exists[0]) {
    notes.push_back(why_no_image(last));
  } else {
    notes.push_back(kind == PropertyKind::Step ? why_no_step(trace)
                                               : "that is no initial state of " + refinement_.path);
  }
  return notes;
}

}  // namespace vervet::codegen
