// The typed half of the command monkey. A command keeps the argument lists that it has generated, so to the compiled
// half a run is only a list of commands, each with the number of an argument list.
#pragma once

#include <any>
#include <vervet/detail/calling.hpp>
#include <vervet/detail/comparing.hpp>
#include <vervet/generators.hpp>

namespace vervet::api::detail {

/// The object under test, and its latest baseline.
class ObjectUnderTest {
 public:
  ObjectUnderTest() = default;
  ObjectUnderTest(const ObjectUnderTest&) = delete;
  ObjectUnderTest& operator=(const ObjectUnderTest&) = delete;
  virtual ~ObjectUnderTest() = default;

  virtual void restart() = 0;
  virtual Showable baseline() const = 0;
};

template <class Object, class Baseline>
struct ObjectSpec {
  struct Invariant {
    Name name;
    std::function<bool(const Object&)> holds;
  };
  std::function<std::shared_ptr<Object>()> make;
  std::function<Baseline(Object&)> observe;
  std::vector<Invariant> invariants;
};

template <class Object, class Baseline>
class ObjectUnderTestOf final : public ObjectUnderTest {
 public:
  explicit ObjectUnderTestOf(const ObjectSpec<Object, Baseline>& object_spec) : object_spec_(object_spec) {}

  void restart() override {
    // The old object may hold a file that the new one needs.
    object.reset();
    object = object_spec_.make();
    take_baseline();
    check_invariants();
  }
  Showable baseline() const override { return Showable(*latest); }

  void take_baseline() { latest.emplace(object_spec_.observe(*object)); }
  void check_invariants() const {
    for (const auto& [name, holds] : object_spec_.invariants) {
      if (!holds(*object)) fail("the invariant '" + name.text + "' is false", name.where);
    }
  }

  std::shared_ptr<Object> object;
  std::optional<Baseline> latest;

 private:
  const ObjectSpec<Object, Baseline>& object_spec_;
};

using ArgumentsId = uint32_t;
inline constexpr ArgumentsId no_arguments = UINT32_MAX;

struct Simplification {
  size_t argument = 0;
  std::any from;
  std::any to;
};

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual void clear() = 0;
  virtual std::vector<Showable> arguments(ArgumentsId id) const = 0;
  /// The list with the change made to its own argument or, if `everywhere`, to each argument of that value.
  virtual ArgumentsId rewrite(ArgumentsId id, const Simplification& change, bool everywhere) = 0;

  // These depend on the state that the object is in now.
  /// New arguments, or `no_arguments` if the guard forbids them.
  virtual ArgumentsId generate(Dice& dice) = 0;
  /// The nearest arguments that could have been generated, or `no_arguments` if the guard forbids them.
  virtual ArgumentsId adapt(ArgumentsId id) = 0;
  virtual std::vector<Simplification> simplifications(ArgumentsId id) const = 0;
  /// Computes what is expected, acts and verifies.
  virtual void perform(ArgumentsId id) = 0;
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
using Generated = std::decay_t<std::invoke_result_t<const GeneratorFor<Source, Baseline>&, Dice&>>;

template <class Object, class Baseline, class GuardFunction, class Expect, class Act, class... Source>
class CommandOf final : public Command {
 public:
  struct Parts {
    std::tuple<Source...> sources;
    GuardFunction guard;
    Expect expect;
    Act act;
  };

  CommandOf(Parts parts, ObjectUnderTest& sut)
      : parts_(std::move(parts)), sut_(static_cast<ObjectUnderTestOf<Object, Baseline>&>(sut)) {}

  void clear() override { lists_.clear(); }

  std::vector<Showable> arguments(ArgumentsId id) const override {
    return std::apply([](const auto&... each) { return std::vector<Showable>{Showable(each)...}; }, lists_[id]);
  }

  ArgumentsId rewrite(ArgumentsId id, const Simplification& change, bool everywhere) override {
    List list = lists_[id];
    bool changed = !everywhere;
    for_each_argument(list, [&]<class T>(size_t index, const auto& source, T& value) {
      const T* from = std::any_cast<T>(&change.from);
      if constexpr (Comparable<T, T>) {
        if (everywhere && from != nullptr && matches(*from, value)) {
          value = *std::any_cast<T>(&change.to);
          // The new value came from another generator, and may lie outside this one's range.
          if constexpr (requires { source.nearest(value); }) value = source.nearest(value);
          changed = true;
        }
      }
      if (!everywhere && index == change.argument) value = *std::any_cast<T>(&change.to);
    });
    return changed ? keep(std::move(list)) : id;
  }

  ArgumentsId generate(Dice& dice) override {
    if (!allows_any()) return no_arguments;
    // Braces fix the order of the calls.
    const auto generate_each = [&](const auto&... source) { return List{generator_for(source, baseline())(dice)...}; };
    return keep_if_allowed(std::apply(generate_each, parts_.sources));
  }

  ArgumentsId adapt(ArgumentsId id) override {
    if (!allows_any()) return no_arguments;
    if constexpr ((std::is_same_v<Source, GeneratorFor<Source, Baseline>> && ...))
      return allows(parts_.guard, baseline(), lists_[id]) ? id : no_arguments;
    List list = lists_[id];
    bool changed = false;
    for_each_argument(list, [&]<class S, class T>(size_t, const S& source, T& value) {
      if constexpr (!std::is_same_v<S, GeneratorFor<S, Baseline>>) {
        const T nearest = generator_for(source, baseline()).nearest(value);
        changed |= !matches(nearest, value);
        value = nearest;
      }
    });
    if (changed) return keep_if_allowed(std::move(list));
    return allows(parts_.guard, baseline(), list) ? id : no_arguments;
  }

  std::vector<Simplification> simplifications(ArgumentsId id) const override {
    std::vector<Simplification> found;
    for_each_argument(lists_[id], [&]<class T>(size_t index, const auto& source, const T& value) {
      if constexpr (requires { generator_for(source, baseline()).simpler(value); }) {
        for (const T& simpler : generator_for(source, baseline()).simpler(value))
          found.push_back({index, value, simpler});
      }
    });
    return found;
  }

  void perform(ArgumentsId id) override {
    const List& list = lists_[id];
    Baseline expected = std::move(*sut_.latest);
    if constexpr (std::is_void_v<decltype(call_with(parts_.expect, list, expected))>) {
      call_with(parts_.expect, list, expected);
      (void)call_with(parts_.act, list, *sut_.object);
    } else {
      const auto result = call_with(parts_.expect, list, expected);
      verify("returns", result, call_with(parts_.act, list, *sut_.object));
    }
    sut_.take_baseline();
    verify({}, expected, baseline());
    sut_.check_invariants();
  }

 private:
  using List = std::tuple<Generated<Source, Baseline>...>;

  const Baseline& baseline() const { return *sut_.latest; }

  /// A guard that takes no arguments is asked before any are generated, so it can shield a generator.
  bool allows_any() const {
    if constexpr (sizeof...(Source) > 0 && Predicate<GuardFunction, Baseline>) {
      return allows(parts_.guard, baseline(), std::tuple());
    } else {
      return true;
    }
  }

  ArgumentsId keep(List list) {
    lists_.push_back(std::move(list));
    return static_cast<ArgumentsId>(lists_.size() - 1);
  }
  ArgumentsId keep_if_allowed(List list) {
    return allows(parts_.guard, baseline(), list) ? keep(std::move(list)) : no_arguments;
  }

  template <class AnyList, class Visit>
  void for_each_argument(AnyList& list, const Visit& visit) const {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      (visit(Index, std::get<Index>(parts_.sources), std::get<Index>(list)), ...);
    }(std::index_sequence_for<Source...>());
  }

  Parts parts_;
  ObjectUnderTestOf<Object, Baseline>& sut_;
  std::vector<List> lists_;
};

struct CommandSpec {
  Name name;
  /// Empty until the command is given its `does`.
  std::function<std::unique_ptr<Command>(ObjectUnderTest&)> instantiate;
};
using CommandSpecs = std::vector<std::shared_ptr<const CommandSpec>>;

}  // namespace vervet::api::detail
