// The typed half of the command monkey. A command keeps the argument lists that it has drawn on a tape, so to the
// compiled half a run is only a list of commands and slots.
#pragma once

#include <any>
#include <vervet/detail/calling.hpp>
#include <vervet/detail/comparing.hpp>
#include <vervet/generators.hpp>

namespace vervet::api::detail {

/// The object under test, and its latest baseline.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  virtual void restart() = 0;
  virtual Showable baseline() const = 0;
};

template <class Object, class Baseline>
struct Script {
  struct Invariant {
    Name name;
    std::function<bool(const Object&)> holds;
  };
  std::function<std::shared_ptr<Object>()> make;
  std::function<Baseline(Object&)> observe;
  std::vector<Invariant> invariants;
};

template <class Object, class Baseline>
class StageOf final : public Stage {
 public:
  explicit StageOf(const Script<Object, Baseline>& script) : script_(script) {}

  void restart() override {
    // The old object may hold a file that the new one needs.
    object.reset();
    object = script_.make();
    take_baseline();
    check_invariants();
  }
  Showable baseline() const override { return Showable(*latest); }

  void take_baseline() { latest.emplace(script_.observe(*object)); }
  void check_invariants() const {
    for (const auto& [name, holds] : script_.invariants) {
      if (!holds(*object)) fail("the invariant '" + name.text + "' is false", name.where);
    }
  }

  std::shared_ptr<Object> object;
  std::optional<Baseline> latest;

 private:
  const Script<Object, Baseline>& script_;
};

using Slot = uint32_t;
inline constexpr Slot no_slot = UINT32_MAX;

struct Simplification {
  size_t argument = 0;
  std::any from;
  std::any to;
};

class Tape {
 public:
  Tape() = default;
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  virtual ~Tape() = default;

  virtual void clear() = 0;
  virtual std::vector<Showable> arguments(Slot slot) const = 0;
  /// A slot with the change made to its own argument or, if `everywhere`, to each argument of that value.
  virtual Slot rewrite(Slot slot, const Simplification& change, bool everywhere) = 0;

  // These are about the stage as it is now.
  /// New arguments, or `no_slot` if the guard forbids them.
  virtual Slot draw(Dice& dice) = 0;
  /// The nearest arguments that could have been drawn, or `no_slot` if the guard forbids them.
  virtual Slot adapt(Slot slot) = 0;
  virtual std::vector<Simplification> simplifications(Slot slot) const = 0;
  /// Computes what is expected, acts and verifies.
  virtual void perform(Slot slot) = 0;
};

template <class G>
concept Generator = std::is_invocable_v<const G&, Dice&>;

/// A parameter is a generator, or a function from the baseline to one.
template <class Source, class Baseline>
decltype(auto) generator_for(const Source& source, const Baseline& baseline) {
  if constexpr (std::is_invocable_v<const Source&, const Baseline&>) {
    return std::invoke(source, baseline);
  } else {
    return (source);
  }
}
template <class Source, class Baseline>
using GeneratorFor = std::decay_t<decltype(generator_for(std::declval<Source>(), std::declval<Baseline>()))>;
template <class Source, class Baseline>
using Drawn = std::decay_t<std::invoke_result_t<const GeneratorFor<Source, Baseline>&, Dice&>>;

template <class Object, class Baseline, class GuardFunction, class Expect, class Act, class... Source>
class TapeOf final : public Tape {
 public:
  struct Parts {
    std::tuple<Source...> sources;
    GuardFunction guard;
    Expect expect;
    Act act;
  };

  TapeOf(Parts parts, Stage& stage)
      : parts_(std::move(parts)), stage_(static_cast<StageOf<Object, Baseline>&>(stage)) {}

  void clear() override { lists_.clear(); }

  std::vector<Showable> arguments(Slot slot) const override {
    return std::apply([](const auto&... each) { return std::vector<Showable>{Showable(each)...}; }, lists_[slot]);
  }

  Slot rewrite(Slot slot, const Simplification& change, bool everywhere) override {
    List list = lists_[slot];
    for_each_argument(list, [&]<class T>(size_t index, const auto&, T& value) {
      const T* from = std::any_cast<T>(&change.from);
      if constexpr (Comparable<T, T>) {
        if (everywhere && from != nullptr && matches(*from, value)) value = *std::any_cast<T>(&change.to);
      }
      if (!everywhere && index == change.argument) value = *std::any_cast<T>(&change.to);
    });
    return keep(std::move(list));
  }

  Slot draw(Dice& dice) override {
    if (!allows_any()) return no_slot;
    // Braces fix the order of the draws.
    const auto draw_each = [&](const auto&... source) { return List{generator_for(source, baseline())(dice)...}; };
    return keep_if_allowed(std::apply(draw_each, parts_.sources));
  }

  Slot adapt(Slot slot) override {
    if (!allows_any()) return no_slot;
    if constexpr ((std::is_same_v<Source, GeneratorFor<Source, Baseline>> && ...))
      return allows(parts_.guard, baseline(), lists_[slot]) ? slot : no_slot;
    List list = lists_[slot];
    bool changed = false;
    for_each_argument(list, [&]<class S, class T>(size_t, const S& source, T& value) {
      if constexpr (!std::is_same_v<S, GeneratorFor<S, Baseline>>) {
        const T nearest = generator_for(source, baseline()).nearest(value);
        changed |= !matches(nearest, value);
        value = nearest;
      }
    });
    if (changed) return keep_if_allowed(std::move(list));
    return allows(parts_.guard, baseline(), list) ? slot : no_slot;
  }

  std::vector<Simplification> simplifications(Slot slot) const override {
    std::vector<Simplification> found;
    for_each_argument(lists_[slot], [&]<class T>(size_t index, const auto& source, const T& value) {
      if constexpr (requires { generator_for(source, baseline()).simpler(value); }) {
        for (const T& simpler : generator_for(source, baseline()).simpler(value))
          found.push_back({index, value, simpler});
      }
    });
    return found;
  }

  void perform(Slot slot) override {
    const List& list = lists_[slot];
    Baseline expected = std::move(*stage_.latest);
    if constexpr (std::is_void_v<decltype(call_with(parts_.expect, list, expected))>) {
      call_with(parts_.expect, list, expected);
      (void)call_with(parts_.act, list, *stage_.object);
    } else {
      const auto result = call_with(parts_.expect, list, expected);
      verify("returns", result, call_with(parts_.act, list, *stage_.object));
    }
    stage_.take_baseline();
    verify({}, expected, baseline());
    stage_.check_invariants();
  }

 private:
  using List = std::tuple<Drawn<Source, Baseline>...>;

  const Baseline& baseline() const { return *stage_.latest; }

  /// A guard that takes no arguments is asked before any are drawn, so it can shield a generator.
  bool allows_any() const {
    if constexpr (sizeof...(Source) > 0 && Predicate<GuardFunction, Baseline>) {
      return allows(parts_.guard, baseline(), std::tuple());
    } else {
      return true;
    }
  }

  Slot keep(List list) {
    lists_.push_back(std::move(list));
    return static_cast<Slot>(lists_.size() - 1);
  }
  Slot keep_if_allowed(List list) { return allows(parts_.guard, baseline(), list) ? keep(std::move(list)) : no_slot; }

  template <class AnyList, class Visit>
  void for_each_argument(AnyList& list, const Visit& visit) const {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      (visit(Index, std::get<Index>(parts_.sources), std::get<Index>(list)), ...);
    }(std::index_sequence_for<Source...>());
  }

  Parts parts_;
  StageOf<Object, Baseline>& stage_;
  std::vector<List> lists_;
};

struct CommandSpec {
  Name name;
  /// Empty until the command is given its `does`.
  std::function<std::unique_ptr<Tape>(Stage&)> new_tape;
};
using CommandSpecs = std::vector<std::shared_ptr<const CommandSpec>>;

}  // namespace vervet::api::detail
