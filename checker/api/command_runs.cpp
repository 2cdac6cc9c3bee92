#include "api/command_runs.hpp"

#include <chrono>

#include "api/conversions.hpp"
#include "support/text.hpp"
#include "testing/remove_stretches.hpp"

namespace vervet::api::detail {
namespace {

Value shown(Showable it) {
  Value value;
  it.show(it.value, value);
  return value;
}

/// A guard or a generator that throws is not the failure that is being replayed.
Slot adapted(Tape& tape, Slot slot) {
  try {
    return tape.adapt(slot);
  } catch (...) {
    current_fault({});
    return no_slot;
  }
}

/// Plays the calls on a fresh object, and passes over those that their guards now forbid. `after` is called
/// after the start and each call that passes.
std::optional<CommandFailure> replay(Rig& rig, std::span<const Call> calls, const std::function<void()>& after = {}) {
  Calls played;
  try {
    rig.stage.restart();
    if (after) after();
    for (const Call call : calls) {
      if (call.slot == no_slot) break;
      Tape& tape = *rig.tapes[call.command];
      const Slot slot = adapted(tape, call.slot);
      if (slot == no_slot) continue;
      played.push_back({call.command, slot});
      tape.perform(slot);
      if (after) after();
    }
  } catch (...) {
    return current_failure(std::move(played));
  }
  return std::nullopt;
}

class Shrinker {
 public:
  Shrinker(Rig& rig, CommandFailure& failure) : rig_(rig), failure_(failure) {}

  /// Returns whether it came to an end by itself.
  bool run() {
    const auto size = [&] { return is_tired() ? 0 : failure_.calls.size(); };
    const auto try_without = [&](size_t begin, size_t end) {
      Calls calls = failure_.calls;
      calls.erase(calls.begin() + static_cast<ptrdiff_t>(begin), calls.begin() + static_cast<ptrdiff_t>(end));
      return attempt(calls);
    };
    for (bool changed = true; changed && !is_tired();) {
      changed = remove_stretches(size, try_without);
      // From the end, since an index there may be all that keeps earlier calls needed.
      for (size_t position = size(); position-- > 0;) {
        while (position < size() && simplify(position)) changed = true;
      }
    }
    return !is_tired();
  }

 private:
  bool is_tired() const {
    constexpr uint64_t most_steps = 20'000'000;
    return steps_ > most_steps || std::chrono::steady_clock::now() > deadline_;
  }

  bool attempt(const Calls& calls) {
    if (is_tired()) return false;
    steps_ += calls.size() + 1;
    std::optional<CommandFailure> again = replay(rig_, calls);
    if (!again || again->difference.has_value() != failure_.difference.has_value()) return false;
    failure_ = std::move(*again);
    return true;
  }

  std::vector<Simplification> simplifications(size_t position) {
    const Call call = failure_.calls[position];
    steps_ += position;
    if (replay(rig_, std::span(failure_.calls).first(position))) return {};
    try {
      return rig_.tapes[call.command]->simplifications(call.slot);
    } catch (...) {
      current_fault({});
      return {};
    }
  }

  bool simplify(size_t position) {
    for (const Simplification& change : simplifications(position)) {
      // A key that is put and then looked up must change in both places.
      for (const bool everywhere : {false, true}) {
        Calls calls = failure_.calls;
        for (size_t i = position; i < (everywhere ? calls.size() : position + 1); ++i) {
          calls[i].slot = rig_.tapes[calls[i].command]->rewrite(calls[i].slot, change, i > position);
        }
        if (attempt(calls)) return true;
        if (position + 1 == calls.size()) break;
      }
    }
    return false;
  }

  Rig& rig_;
  CommandFailure& failure_;
  uint64_t steps_ = 0;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(30);
};

/// A long run over a growing object would take quadratic room, so its long values keep only their ends.
Value abridged(Value record) {
  constexpr size_t kept = 40;
  for (Value& field : record.items) {
    const std::string text = to_string(field);
    const size_t size = count_characters(text);
    if (size > 2 * kept) field = Value::name(shorten(text, kept).append(skip_characters(text, size - kept)));
  }
  return record;
}

/// Returns whether it failed again.
bool record(Rig& rig, const CommandFailure& failure, RecordedRun& recorded) {
  constexpr size_t long_run = 200;
  static const Keys no_keys;
  std::vector<Value> states;
  const auto note_state = [&] {
    Value state = as_record(shown(rig.stage.baseline()));
    states.push_back(failure.calls.size() > long_run ? abridged(std::move(state)) : std::move(state));
  };
  const bool failed = replay(rig, failure.calls, note_state).has_value();
  states.resize(failure.calls.size() + 1,
                states.empty() ? Value{.kind = Value::Kind::Record, .keys = &no_keys} : states.back());
  if (failure.difference && failure.difference->name.empty()) states.back() = as_record(failure.difference->expected);
  recorded.add("start", {}, std::move(states[0]));
  for (const Call call : failure.calls) {
    std::vector<Value> arguments;
    if (call.slot != no_slot) {
      for (const Showable argument : rig.tapes[call.command]->arguments(call.slot))
        arguments.push_back(shown(argument));
    }
    recorded.add(rig.commands[call.command]->name.text, std::move(arguments),
                 std::move(states[recorded.requests().size()]));
  }
  return failed;
}

}  // namespace

CommandFailure current_failure(Calls calls) {
  try {
    throw;
  } catch (Difference& difference) {
    return {std::move(calls), std::move(difference)};
  } catch (...) {
    return {std::move(calls), std::nullopt, mismatch_about_exception()};
  }
}

FailingRun shrink_and_record(Rig& rig, CommandFailure failure, RecordedRun& recorded) {
  FailingRun result{.original_length = failure.calls.size()};
  if (!failure.calls.empty() && failure.calls.back().slot == no_slot) {
    result.notes.emplace_back("that came from the guard or a generator of the last command, so the run is not shrunk");
    record(rig, failure, recorded);
  } else {
    result.flaky = !replay(rig, failure.calls);
    if (!result.flaky && !Shrinker(rig, failure).run()) result.notes.emplace_back("shrinking was cut short");
    result.flaky |= !record(rig, failure, recorded);
  }
  result.run = recorded.requests();
  result.mismatch = failure.difference ? mismatch_about({&*failure.difference, 1}) : failure.error;
  return result;
}

}  // namespace vervet::api::detail
