#include "api/behaviour.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <new>

#include "api/conversions.hpp"
#include "support/text.hpp"

namespace vervet::api::detail {
namespace {

Object clone(const Type& type, const void* value) {
  const std::align_val_t alignment{type.alignment};
  const std::shared_ptr<void> memory(::operator new(type.size, alignment),
                                     [alignment](void* bytes) { ::operator delete(bytes, alignment); });
  type.copy(value, memory.get());
  return {memory.get(), [memory, &type](void* copy) { type.destroy(copy); }};
}

/// Where reflection shows a class, it also shows the caches that a right key leaves out.
bool shows_only_what_matters(const MachineSpec& machine) {
  if (machine.variables.empty()) return !machine.state->shows_internals;
  return std::ranges::none_of(machine.variables, &Variable::shows_internals);
}

std::string contrast(std::string_view subject, std::string_view first, std::string_view second) {
  return fmt::format("{} {} in the first, and {} in the second", subject, first, second);
}

template <class Clauses>
std::string contrast_truths(const Clauses& clauses, std::span<const Truth> first, std::span<const Truth> second) {
  constexpr std::array<std::string_view, 3> names{"is false", "is true", "throws"};
  const auto index = static_cast<size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  return contrast(clauses[index].clause->node->text, names[static_cast<size_t>(first[index])],
                  names[static_cast<size_t>(second[index])]);
}

}  // namespace

Observer::Observer(const MachineSpec& machine, const View& view, Budget& budget)
    : system_(machine, false, &budget),
      view_(view),
      budget_(budget),
      compares_shown_values_(state_type().has_loose_identity && shows_only_what_matters(machine)),
      numbers_(signature().state_bits, budget.memory()) {
  std::vector<bool> must_hold(signature().predicates.size());
  for (const PropertyInfo& property : signature().properties) {
    const PropertyKind kind = property.heading.kind;
    if (kind == PropertyKind::Invariant || kind == PropertyKind::Step || kind == PropertyKind::Disabled)
      must_hold[number_of(property.formula.predicate)] = true;
  }
  for (uint32_t index = 0; index < must_hold.size(); ++index) {
    const PredicateInfo::Scope scope = signature().predicates[index].scope;
    for (const Clause& clause : system_.clauses_of(PredicateId{index})) {
      if (scope != PredicateInfo::Scope::Transition) state_clauses_.push_back({&clause, must_hold[index]});
      if (scope != PredicateInfo::Scope::State) step_clauses_.push_back({&clause, must_hold[index]});
    }
  }
  system_.table().on_intern = [this](const Type& type, const void* value) {
    if (keeps_unmerged_) unmerged_.push_back(clone(type, value));
  };
}

std::vector<StepId> Observer::run_to(uint32_t state) const {
  std::vector<StepId> run;
  for (; state != root; state = states_[state].parent) run.push_back(states_[state].step);
  std::ranges::reverse(run);
  return run;
}

const Behaviour& Observer::record_of(uint32_t state) {
  std::optional<Behaviour>& record = states_[state].record;
  if (record) return *record;
  system_.table().check_memory();
  return record.emplace(
      observe(representative(state), state, state == root ? signature().starts : signature().steps, true));
}

Behaviour Observer::observe(const Object& object, uint32_t state, Range steps, bool merges) {
  Behaviour behaviour;
  if (state != root) observe_state(object.get(), behaviour);
  for (uint32_t step = steps.begin; step < steps.end; ++step) {
    if (auto transition = observe_step(object.get(), state, StepId{step}, merges))
      behaviour.transitions.push_back(std::move(*transition));
  }
  return behaviour;
}

void Observer::observe_state(const void* object, Behaviour& behaviour) {
  ++calls_;
  behaviour.truths = evaluate(state_clauses_, {object}, no_step);
  if (compares_shown_values_) behaviour.shown = system_.show_object(object);
  if (!view_.pack) return;
  try {
    behaviour.image.resize(words_for(view_.image->bits));
    view_.pack(object, system_.table(), behaviour.image.data());
  } catch (...) {
    rethrow_if_out_of_memory();
    behaviour.image.clear();
  }
}

std::optional<Transition> Observer::observe_step(const void* object, uint32_t state, StepId step, bool merges) {
  budget_.throw_if_stopped();
  ++calls_;
  unmerged_.clear();
  keeps_unmerged_ = !merges;
  const bool failed = system_.try_step(object, step, next_).has_value();
  keeps_unmerged_ = false;
  has_seen_violation_ |= failed;
  if (failed) return Transition{step, true};
  if (next_.count == 0) return std::nullopt;

  Transition transition{.step = step, .target = number_of(numbers_.intern(next_.state(0))) + 1};
  const Type& type = system_.state_type();
  if (transition.target == states_.size()) states_.push_back({unpack(type, next_.state(0)), state, step});
  transition.successor = merges || type.is_packed() ? representative(transition.target) : unmerged_.back();
  if (state == root) return transition;

  const size_t action = signature().action_index(step);
  Object result;
  if (const Type* result_type = system_.action(action).result) {
    transition.result = next_.results;
    result = merges || result_type->is_packed() ? unpack(*result_type, next_.result(0)) : unmerged_.front();
  }
  const uint32_t list = number_of(step) - signature().actions[action].steps.begin;
  transition.truths = evaluate(step_clauses_, {object, transition.successor.get(), result.get(), list}, step);
  return transition;
}

std::vector<Truth> Observer::evaluate(const std::vector<ObservedClause>& clauses, const PredicateInput& input,
                                      StepId step) {
  std::vector<Truth> truths;
  truths.reserve(clauses.size());
  for (const auto [clause, must_hold] : clauses) {
    budget_.throw_if_stopped();
    ++calls_;
    truths.push_back(system_.evaluate(*clause, input, step));
    has_seen_violation_ |= truths.back() == Truth::Error || (must_hold && truths.back() == Truth::False);
  }
  return truths;
}

Object Observer::unpack(const Type& type, const Word* words) const {
  // The table owns an interned value.
  if (!type.is_packed()) return {Object(), system_.table().value_of(*words)};
  const auto values = std::make_shared<UnpackedValues>(type, system_.table(), words);
  return {values, (*values)[0]};
}

std::string Observer::show(const Object& object) const {
  constexpr size_t longest_text = 400;
  return shorten(join(list_fields(system_.show_object(object.get()))), longest_text);
}

std::optional<std::string> Observer::find_difference(const Behaviour& first, const Behaviour& second,
                                                     Range steps) const {
  if (first.truths != second.truths) return contrast_truths(state_clauses_, first.truths, second.truths);
  if (first.shown != second.shown) return "they are shown differently";
  if (first.image != second.image) return "they differ under the view";
  auto ours = std::ranges::lower_bound(first.transitions, StepId{steps.begin}, {}, &Transition::step);
  auto theirs = second.transitions.begin();
  for (uint32_t step = steps.begin; step < steps.end; ++step) {
    const auto take = [step](auto& next, const Behaviour& behaviour) {
      return next != behaviour.transitions.end() && number_of(next->step) == step ? &*next++ : nullptr;
    };
    if (auto difference = find_difference(take(ours, first), take(theirs, second))) return difference;
  }
  return std::nullopt;
}

/// Null stands for a step that is not enabled.
std::optional<std::string> Observer::find_difference(const Transition* first, const Transition* second) const {
  if (first == nullptr && second == nullptr) return std::nullopt;
  const StepId step = (first != nullptr ? first : second)->step;
  const auto contrast_by = [&](const auto& describe) {
    return contrast(signature().show(step), describe(first), describe(second));
  };
  if (first == nullptr || second == nullptr || first->failed != second->failed) {
    return contrast_by([](const Transition* transition) {
      if (transition == nullptr) return "is not enabled";
      return transition->failed ? "throws" : "succeeds";
    });
  }
  if (first->target != second->target)
    return contrast_by([&](const Transition* transition) { return "leads to " + show(transition->successor); });
  if (first->result != second->result) {
    return contrast_by([&](const Transition* transition) {
      return "returns " + to_string(system_.show_result(step, transition->result.data()));
    });
  }
  if (first->truths == second->truths) return std::nullopt;
  return fmt::format("on {}, {}", signature().show(step),
                     contrast_truths(step_clauses_, first->truths, second->truths));
}

}  // namespace vervet::api::detail
