// A monkey with no finite model. Each command takes a baseline of the real object's state, computes the state that is
// expected, acts, and verifies; so nothing has to be modelled but the effect of one command at a time.
#pragma once

#include <vervet/detail/command.hpp>

namespace vervet::api {

namespace detail {
struct ChangesNothing {
  void operator()(const auto&...) const {}
};

/// Takes the rest of a declaration that has failed to compile, so that no more errors follow.
struct Mistaken {
  Mistaken when(const auto&) const { return {}; }
  Mistaken expects(const auto&) const { return {}; }
  void does(const auto&) const {}
};
}  // namespace detail

template <class Object, class Baseline, class GuardFunction, class Expect, class... Source>
class [[nodiscard("a command needs .does(function)")]] CommandDraft {
 public:
  CommandDraft(std::shared_ptr<detail::CommandSpec> spec, std::tuple<Source...> sources, GuardFunction guard,
               Expect expected)
      : spec_(std::move(spec)), sources_(std::move(sources)), guard_(std::move(guard)), expect_(std::move(expected)) {}

  template <class F>
  auto when(F guard) const {
    constexpr bool fits = detail::Guard<F, Baseline, detail::Generated<Source, Baseline>...>;
    static_assert(std::is_same_v<GuardFunction, detail::Always>, "vervet: a command has one guard");
    static_assert(fits, "vervet: a guard takes (const Baseline&), or that and the arguments, and returns bool");
    if constexpr (fits) {
      return CommandDraft<Object, Baseline, F, Expect, Source...>(spec_, sources_, guard, expect_);
    } else {
      return *this;
    }
  }

  /// Changes the baseline into what it should be afterwards. What it returns, if anything, `does` must return too.
  /// A command without this must change nothing.
  template <class F>
  auto expects(F change) const {
    constexpr bool fits = detail::Effect<F, Baseline, detail::Generated<Source, Baseline>...>;
    static_assert(std::is_same_v<Expect, detail::ChangesNothing>, "vervet: a command has one 'expects'");
    static_assert(fits, "vervet: 'expects' takes (Baseline&), by reference, and then one argument for each generator");
    if constexpr (fits) {
      return CommandDraft<Object, Baseline, GuardFunction, F, Source...>(spec_, sources_, guard_, change);
    } else {
      return *this;
    }
  }

  template <class F>
  void does(F act) const {
    constexpr bool fits = detail::Effect<F, Object, detail::Generated<Source, Baseline>...>;
    static_assert(fits, "vervet: 'does' takes (Object&), by reference, and then one argument for each generator");
    if constexpr (fits) {
      constexpr bool answers =
          std::is_void_v<detail::Returned<Expect, Baseline, detail::Generated<Source, Baseline>...>> ||
          !std::is_void_v<detail::Returned<F, Object, detail::Generated<Source, Baseline>...>>;
      static_assert(answers, "vervet: 'expects' returns a value, so 'does' must return the one to compare it with");
      if constexpr (answers) {
        using Typed = detail::CommandOf<Object, Baseline, GuardFunction, Expect, F, Source...>;
        spec_->instantiate =
            [parts = typename Typed::Parts{sources_, guard_, expect_, std::move(act)}](detail::ObjectUnderTest& sut) {
              return std::unique_ptr<detail::Command>(new Typed(parts, sut));
            };
      }
    }
  }

 private:
  std::shared_ptr<detail::CommandSpec> spec_;
  std::tuple<Source...> sources_;
  GuardFunction guard_;
  Expect expect_;
};

struct CommandOptions {
  /// Without this, the test takes 100,000 steps, or as many as fit in `seconds`.
  std::optional<uint64_t> steps = {};
  /// If this time is up before the `steps` that were asked for, the test is incomplete.
  std::optional<double> seconds = {};
  /// Without this, the seed is VERVET_SEED, or a new one.
  std::optional<uint64_t> seed = {};
  /// The commands that need not run. Any other that never runs makes the test incomplete.
  std::vector<std::string> excuse = {};
};

namespace detail {
TestReport run_commands(ObjectUnderTest& sut, const CommandSpecs& commands, const CommandOptions& options,
                        const std::source_location& where);
}

template <class Object, class Baseline>
class Commands {
  static_assert(!std::is_pointer_v<Baseline> && !std::is_same_v<Baseline, std::string_view> &&
                    detail::Comparable<Baseline, Baseline>,
                "vervet: a baseline is a copy of the object's state, with no pointer into it, and can be compared");

 public:
  /// `make()` gives a fresh object, and `observe(object)` a copy of all that matters of its state.
  template <class Make, class Observe>
  Commands(Make make, Observe observe) : object_spec_{[make] { return detail::create<Object>(make); }, observe, {}} {}

  /// `command(name, generators...).when(guard).expects(change).does(act)`. In place of a generator, a function may
  /// make one from the baseline, as for an index.
  template <class... Source>
  [[nodiscard("a command needs .does(function)")]] auto command(Name name, Source... sources) {
    constexpr bool fits = (detail::Generator<detail::GeneratorFor<Source, Baseline>> && ...);
    static_assert(fits,
                  "vervet: each parameter is a generator, such as vervet::number(0, 9) or vervet::one_of({a, b}), or a "
                  "function from (const Baseline&) to one");
    const auto spec = std::make_shared<detail::CommandSpec>(detail::CommandSpec{std::move(name), {}});
    commands_.push_back(spec);
    if constexpr (fits) {
      return CommandDraft<Object, Baseline, detail::Always, detail::ChangesNothing, Source...>(
          spec, {std::move(sources)...}, {}, {});
    } else {
      return detail::Mistaken();
    }
  }

  /// `holds(const Object&)` is true of a fresh object, and after every command.
  void invariant(Name name, std::function<bool(const Object&)> holds) {
    object_spec_.invariants.push_back({std::move(name), std::move(holds)});
  }

  const detail::ObjectSpec<Object, Baseline>& object_spec() const { return object_spec_; }
  const detail::CommandSpecs& specs() const { return commands_; }

 private:
  detail::ObjectSpec<Object, Baseline> object_spec_;
  detail::CommandSpecs commands_;
};

template <class Make, class Observe, class Object = std::invoke_result_t<Make>>
Commands(Make, Observe) -> Commands<Object, std::decay_t<std::invoke_result_t<Observe, Object&>>>;

template <class Object, class Baseline>
TestReport test(const Commands<Object, Baseline>& commands, const CommandOptions& options = {},
                const std::source_location& where = std::source_location::current()) {
  detail::ObjectUnderTestOf<Object, Baseline> sut(commands.object_spec());
  return detail::run_commands(sut, commands.specs(), options, where);
}

}  // namespace vervet::api
