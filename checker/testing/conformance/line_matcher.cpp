#include "testing/conformance/line_matcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <charconv>
#include <numeric>
#include <utility>

#include "ir/unpack.hpp"
#include "system/expansion.hpp"
#include "testing/oracle.hpp"

namespace vervet::testing {
namespace {

/// An array that a symmetric type indexes may be an object with some of its entries.
bool fits_log(const Value& value, const boost::json::value& json) {
  const bool has_fixed_parts = value.kind == Value::Kind::Array || value.kind == Value::Kind::Record;
  if (has_fixed_parts && json.is_array() && value.keys == nullptr)
    return std::ranges::equal(value.items, json.get_array(), fits_log);
  if (!has_fixed_parts || !json.is_object()) return process::matches(value, json);
  if (value.symmetric_type == nullptr && (value.keys == nullptr || json.get_object().size() != value.items.size()))
    return false;
  return std::ranges::all_of(json.get_object(), [&](const boost::json::key_value_pair& entry) {
    const std::string_view key = entry.key();
    size_t index = value.items.size();
    if (value.keys != nullptr) {
      index = static_cast<size_t>(std::ranges::find(*value.keys, key) - value.keys->begin());
    } else if (std::from_chars(key.data(), key.data() + key.size(), index).ptr != key.data() + key.size()) {
      return false;
    }
    return index < value.items.size() && fits_log(value.items[index], entry.value());
  });
}

void sort_into(const StateSet& states, LogStates& sorted) {
  boost::container::small_vector<uint32_t, 16> members(states.size());
  std::iota(members.begin(), members.end(), 0U);
  std::sort(members.begin(), members.end(), [&](uint32_t one, uint32_t other) {
    return (one < states.roots()) != (other < states.roots()) ? one < other : states[one] < states[other];
  });
  sorted.words.clear();
  for (const uint32_t member : members)
    sorted.words.insert(sorted.words.end(), states[member].begin(), states[member].end());
  sorted.root_words = states.roots() > 0 ? states.roots() * states[0].size() : 0;
}

}  // namespace

LineMatcher::LineMatcher(const codegen::CompiledModel& system, const LogNames& names, HiddenSteps hidden,
                         const std::atomic<bool>& stop)
    : system_(system),
      signature_(system.signature()),
      names_(names),
      stop_(stop),
      hidden_(std::move(hidden)),
      reached_(system, hidden_.steps, &stop, hidden_.filter),
      next_(signature_, 64) {
  next_.stop = &stop;
}

const LineMatcher::Match& LineMatcher::match(const LogStates& from, const LogLine& line) {
  match_.next.is_open = from.is_open;
  match_.is_too_large = false;
  match_.objection.reset();
  match_.only_state.clear();
  match_.only_transition.clear();
  ways_ = 0;
  reached_.clear();
  if (line.state != nullptr) {
    for (const auto& entry : *line.state) names_.field(entry.key());
  }
  if (line.kind == LogLine::Kind::Step || line.kind == LogLine::Kind::Reset) {
    for (const size_t action : names_.actions(line)) take_action(from, line, action);
  } else {
    for (size_t at = 0; at < from.words.size(); at += signature_.words()) arrive(&from.words[at], line);
  }
  if (reached_.size() == 1) match_.only_state = reached_[0];
  if (ways_ != 1) match_.only_transition.clear();
  reached_.close();
  match_.is_too_large |= reached_.is_too_large();
  match_.next.is_open |= reached_.is_open();
  sort_into(reached_, match_.next);
  return match_;
}

void LineMatcher::take_action(const LogStates& from, const LogLine& line, size_t action) {
  const ActionInfo& info = signature_.actions[action];
  if (info.traits.duration > 0) return wait(from, line);
  for (const boost::json::object* given : {line.args, line.observed}) {
    if (given == nullptr) continue;
    for (const auto& entry : *given) names_.parameter_type(action, entry.key());
  }
  given_.clear();
  ranks_.clear();
  lists_.clear();
  for (const Parameter& parameter : info.parameters) {
    // A program that refuses an action has chosen nothing.
    const boost::json::value* argument = line.refused && parameter.observed ? nullptr : line.argument(parameter.name);
    const auto rank =
        argument == nullptr || parameter.is_slot ? std::optional(0U) : arguments_.find(parameter, *argument);
    if (!rank && !line.refused) return object({Objection::Kind::Argument, action, parameter.name});
    if (!rank) break;
    given_.push_back(argument);
    ranks_.push_back(*rank);
  }
  const bool has_steps = ranks_.size() == info.parameters.size() && !info.steps.empty();
  const auto may_differ = [&](size_t i) { return given_[i] == nullptr || info.parameters[i].is_slot; };
  const auto is_given = [&](size_t i, const Value& member) {
    return given_[i] == nullptr || fits_log(member, *given_[i]);
  };
  const bool has_slots = info.has_slots();
  const bool is_one_list = has_steps && !has_slots && std::ranges::count(given_, nullptr) == 0;
  if (is_one_list) lists_.push_back(step_with(info, ranks_));
  for (size_t at = 0; at < from.words.size() && !reached_.is_too_large(); at += signature_.words()) {
    throw_if_set(&stop_);
    const Word* state = &from.words[at];
    if (has_steps && !is_one_list && (at == 0 || has_slots))
      lists_ = steps_like(system_, state, step_with(info, ranks_), may_differ, is_given);
    if (line.refused) {
      refuse(state, line, lists_, action);
    } else {
      for (const StepId first : lists_) take_step(state, line, first);
    }
  }
  if (!line.refused) object({Objection::Kind::Disabled, action});
}

void LineMatcher::take_step(const Word* state, const LogLine& line, StepId first) {
  const size_t action = signature_.action_index(first);
  expand_all(system_, {state, 1}, outcomes_of(signature_, first), next_, [&] {
    match_.next.is_open |= !next_.cuts.empty();
    for (const TransitionSource origin : next_.faults) {
      const Fault fault = system_.step_fault(state, origin.step);
      match_.next.is_open |= fault.is_cut;
      object({Objection::Kind::Error, action, fmt::format("{}: {}", to_string(fault.where), fault.message)});
    }
    for (uint32_t i = 0; i < next_.count; ++i) {
      const StepId step = next_.origins[i].step;
      if (line.returns != nullptr) {
        Value result = signature_.actions[action].has_result ? system_.show_result(step, next_.result(i)) : Value();
        if (!fits_log(result, *line.returns)) {
          object({Objection::Kind::Returns, action, {}, std::move(result)});
          continue;
        }
      }
      arrive(next_.state(i), line, line.kind == LogLine::Kind::Step ? state : nullptr, step);
    }
    return !reached_.is_too_large();
  });
}

/// A request is forbidden if no choice of the program enables it.
void LineMatcher::refuse(const Word* state, const LogLine& line, std::span<const StepId> lists, size_t action) {
  const ActionInfo& info = signature_.actions[action];
  std::map<StepId, bool> is_enabled;
  for (const StepId first : lists) {
    bool& enabled = is_enabled[with_choice(signature_, first, 0)];
    // Past an assumption the model says nothing, so the program may refuse.
    const auto is_not_taken = [&] { return next_.count == 0 && next_.faults.empty(); };
    enabled = enabled || !expand_all(system_, {state, 1}, outcomes_of(signature_, first), next_, is_not_taken);
  }
  const auto may_be_no_member = [&](const Parameter& parameter) {
    return parameter.is_slot && !parameter.observed && line.argument(parameter.name) == nullptr;
  };
  if (lists.empty() || std::ranges::any_of(info.parameters, may_be_no_member) ||
      std::ranges::any_of(is_enabled, [](const auto& entry) { return !entry.second; })) {
    arrive(state, line);
  } else {
    object({Objection::Kind::Enabled, action});
  }
}

/// Hidden steps may come at any time during a wait. A wait with no length may be of any.
void LineMatcher::wait(const LogStates& from, const LogLine& line) {
  const ActionInfo& elapse = signature_.actions.back();
  const boost::json::value* given = line.argument("n");
  const int64_t time = given != nullptr ? process::whole_number(*given).value_or(-1) : 0;
  if (time < 0 || time % elapse.traits.duration != 0)
    throw InputError("the 'n' of elapse must be a whole number, 0 or more");
  std::vector<Range> hidden = hidden_.steps;
  if (given == nullptr) hidden.push_back(elapse.steps);
  StateSet later(system_, std::move(hidden), &stop_, hidden_.filter);
  const size_t words = signature_.words();
  const auto close = [&] {
    later.close();
    match_.next.is_open |= later.is_open();
    match_.is_too_large |= later.is_too_large();
    LogStates closed;
    sort_into(later, closed);
    return std::move(closed.words);
  };
  for (size_t at = 0; at < from.words.size(); at += words) later.add({&from.words[at], words});
  std::vector<Word> states = close();
  for (int64_t passed = 0; passed < time && !match_.is_too_large; passed += elapse.traits.duration) {
    later.clear();
    for (size_t at = 0; at < states.size(); at += words) {
      expand_all(system_, {&states[at], 1}, elapse.steps, next_, [&] {
        match_.next.is_open |= !next_.cuts.empty() || !next_.faults.empty();
        if (next_.count > 0) later.add({next_.state(0), words});
        return true;
      });
    }
    // Once the clocks have stopped counting, more time changes nothing.
    const std::vector<Word> earlier = std::exchange(states, close());
    if (earlier == states) break;
  }
  for (size_t at = 0; at < states.size(); at += words) arrive(&states[at], line);
  object({Objection::Kind::Disabled, signature_.actions.size() - 1});
}

void LineMatcher::arrive(const Word* state, const LogLine& line, const Word* source, StepId step) {
  if (line.state != nullptr && !line.state->empty()) {
    for (const auto& entry : *line.state) {
      const LogNames::Field& field = names_.field(entry.key());
      Value value = field.def == nullptr ? ir::unpack(*field.type, state, field.offset) : Value();
      if (field.def != nullptr) {
        std::unique_ptr<Projection>& projection = projections_[field.def];
        if (!projection) projection = system_.projection({field.def});
        std::vector<Word> image(projection->words());
        if (const std::optional<Fault> fault = projection->project(state, image.data(), &stop_)) {
          throw_if_set(&stop_);
          return object({Objection::Kind::Error, 0, fmt::format("{}: {}", to_string(fault->where), fault->message)});
        }
        value = std::move(projection->show(image.data()).items[0]);
      }
      if (!fits_log(value, entry.value()))
        return object({Objection::Kind::Variable, 0, std::string(entry.key()), std::move(value)});
    }
  }
  reached_.add({state, signature_.words()});
  if (++ways_ > 1 || source == nullptr) return;
  match_.only_transition.assign(source, source + signature_.words());
  match_.only_transition.push_back(number_of(step));
}

/// The way that got furthest says most about what is wrong.
void LineMatcher::object(Objection objection) {
  if (ways_ > 0) return;
  if (!match_.objection || objection.kind > match_.objection->kind) match_.objection = std::move(objection);
}

}  // namespace vervet::testing
