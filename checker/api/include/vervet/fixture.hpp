// Ties a real object to a machine, so that covering walks and monkeys can test it in this process.
#pragma once

#include <any>
#include <vervet/detail/comparing.hpp>
#include <vervet/walk.hpp>

namespace vervet::api {

struct TestOptions;

namespace detail {

/// What an object can do beside the actions, with its type erased.
struct BasicFixtureSpec {
  using Operation = std::function<void(void* object)>;

  /// Says whether the exception that is being handled is a refusal, so it must be called inside a catch block.
  bool is_refusal() const;

  std::vector<bool (*)()> refusals;
  Operation reopen;
  Operation undo;
  Operation redo;
};

/// A fixture with its types erased.
struct FixtureSpec : BasicFixtureSpec {
  using Options = TestOptions;
  struct Handler {
    std::shared_ptr<const ActionSpec> action;
    /// Returns whether the object accepted the action, if it says.
    std::function<std::optional<bool>(void* object, uint32_t list, std::any& result)> call;
    std::function<void(const void* expected, const std::any& result)> verify_result;
  };
  struct Comparison {
    std::string name;
    std::function<void(void* object, const void* state)> verify;
  };

  const MachineSpec* machine = nullptr;
  std::function<std::shared_ptr<void>(const void* start)> make;
  std::vector<Handler> handlers;
  std::vector<Comparison> comparisons;
};

/// A factory may take the state that the run starts in.
template <class Make, class State>
auto make_from(const Make& make, const State& start) {
  if constexpr (std::is_invocable_v<const Make&, const State&>) {
    return make(start);
  } else if constexpr (std::is_invocable_v<const Make&>) {
    return make();
  } else {
    static_assert(std::is_invocable_v<const Make&>,
                  "vervet: a fixture's factory is a function of nothing, or of (const State&)");
    return 0;
  }
}

/// What a fixture can be told whether it follows a machine or a model file.
template <class Self, class Spec, class Object>
class BasicFixture {
 public:
  using Options = typename Spec::Options;

  /// The object throws this to refuse an action, so one that throws nothing has accepted it. Any other exception is a
  /// failure.
  template <class Exception>
  Self& refuses_with() {
    spec_.refusals.push_back([] {
      try {
        throw;
      } catch (const Exception&) {
        return true;
      } catch (...) {
        return false;
      }
    });
    return static_cast<Self&>(*this);
  }

  /// The function saves the object, closes it and opens it again, which must change nothing.
  template <class F>
  Self& reopen(F function) {
    spec_.reopen = operation(function);
    return static_cast<Self&>(*this);
  }

  /// These must bring back the state before, and after, the last step that changed it.
  template <class Undo, class Redo>
  Self& undo_redo(Undo undo, Redo redo) {
    spec_.undo = operation(undo);
    spec_.redo = operation(redo);
    return static_cast<Self&>(*this);
  }

  const Spec& spec() const { return spec_; }

 private:
  friend Self;
  BasicFixture() = default;

  template <class F>
  static BasicFixtureSpec::Operation operation(F function) {
    static_assert(as_bool<Effect<F, Object>>, "vervet: reopen, undo and redo take (Object&), by reference");
    return [function](void* object) {
      if constexpr (Effect<F, Object>) (void)std::invoke(function, *static_cast<Object*>(object));
    };
  }

  Spec spec_;
};

}  // namespace detail

/// The machine must outlive the fixture.
template <class State, class Object>
class Fixture : public detail::BasicFixture<Fixture<State, Object>, detail::FixtureSpec, Object> {
 public:
  /// `make()`, or `make(start)`, gives a fresh object for each run.
  template <class Make>
  Fixture(const Machine<State>& machine, Make make) {
    this->spec_.machine = &machine.spec();
    this->spec_.make = [make](const void* start) {
      return detail::create<Object>([&] { return detail::make_from(make, *static_cast<const State*>(start)); });
    };
  }
  template <class Make>
  Fixture(const Machine<State>&& temporary, Make make) = delete;

  /// `act(object, arguments...)` returns the action's result, if it has one. If it has none, `act` may return a bool
  /// that says whether the object accepted it. To accept an action that the machine does not enable fails the test.
  template <class R, class... Given, class F>
  Fixture& on(const Action<R, Given...>& action, F act) {
    static_assert(detail::as_bool<detail::Effect<F, Object, Given...>>,
                  "vervet: 'on' takes a function of (Object&), by reference, and then the action's arguments");
    if constexpr (detail::Effect<F, Object, Given...>) {
      using Answer = detail::Returned<F, Object, Given...>;
      constexpr bool has_result = !std::is_void_v<R> && !std::is_void_v<Answer>;
      static_assert(std::is_void_v<R> || has_result, "vervet: this action has a result, so return the object's");
      detail::FixtureSpec::Handler handler{action.choices[0].action, {}, {}};
      handler.call = [act, lists = action.arguments](void* object, uint32_t list, [[maybe_unused]] std::any& result) {
        std::optional<bool> accepted;
        if constexpr (has_result) {
          result.emplace<Answer>(detail::call_with(act, lists[list], object_at(object)));
        } else if constexpr (std::is_same_v<Answer, bool>) {
          accepted = detail::call_with(act, lists[list], object_at(object));
        } else {
          (void)detail::call_with(act, lists[list], object_at(object));
        }
        return accepted;
      };
      if constexpr (has_result) {
        handler.verify_result = [](const void* expected, const std::any& result) {
          detail::verify("returns", *static_cast<const R*>(expected), *std::any_cast<Answer>(&result));
        };
      }
      this->spec_.handlers.push_back(std::move(handler));
    }
    return *this;
  }

  /// After every step, `actual(object)` must equal `expected(state)`.
  template <class OfObject, class OfState>
  Fixture& compare(const std::string& name, OfObject actual, OfState expected) {
    constexpr bool fits = detail::Reads<OfObject, Object&> && detail::Reads<OfState, const State&>;
    static_assert(fits, "vervet: 'compare' takes a name, a function of the object, and a function of (const State&)");
    if constexpr (fits) {
      this->spec_.comparisons.push_back({name, [=](void* object, const void* state) {
                                           detail::verify(name,
                                                          std::invoke(expected, *static_cast<const State*>(state)),
                                                          std::invoke(actual, object_at(object)));
                                         }});
    }
    return *this;
  }

 private:
  static Object& object_at(void* object) { return *static_cast<Object*>(object); }
};

template <class State, class Make>
Fixture(const Machine<State>&, Make)
    -> Fixture<State, decltype(detail::make_from(std::declval<Make>(), std::declval<State>()))>;

enum class Monkey : uint8_t { Dumb, VaguelySmart, Smart };

/// The test uses a monkey if one is named, and covering walks otherwise. Options for the other kind are refused.
struct TestOptions {
  std::optional<Monkey> monkey = {};
  /// The default is 100,000, or no limit if there is a timeout.
  std::optional<uint64_t> steps = {};
  /// The default is Transitions.
  std::optional<Cover> cover = {};
  View view = {};
  std::optional<uint64_t> restart_cost = {};
  std::optional<uint32_t> max_length = {};
  /// The default is the environment variable VERVET_SEED, or else a random seed.
  std::optional<uint64_t> seed = {};
  Limits limits = {};
  /// The names of the actions that the test may miss.
  std::vector<std::string> excuse = {};
  /// Whether a cover audits the machine, as in CheckOptions. A monkey claims no proof, and never does.
  bool audit = true;
};

namespace detail {
TestReport run_fixture(const FixtureSpec& spec, const TestOptions& options, const std::source_location& where);
}

template <class State, class Object>
TestReport test(const Fixture<State, Object>& fixture, const typename Fixture<State, Object>::Options& options = {},
                const std::source_location& where = std::source_location::current()) {
  return run_fixture(fixture.spec(), options, where);
}

}  // namespace vervet::api
