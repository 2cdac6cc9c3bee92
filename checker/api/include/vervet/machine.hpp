// A state machine declared in C++: its starts, actions, properties and fairness. Each declaration means what the one
// of the same name means in a .vet file.
#pragma once

#include <vervet/action.hpp>

namespace vervet::api {

template <class State>
class Machine {
  static_assert(
      detail::as_bool<detail::Storable<State>>,
      "vervet: a state must be copyable, hold no pointers, and let two values be told apart. Give each class "
      "in it that hides a container, an optional or a union vervet_key(const T&), or operator== and std::hash, or a "
      "BOOST_DESCRIBE_CLASS that lists every member");

 public:
  /// It starts from `State{}`, unless `start` says otherwise.
  Machine() {
    if constexpr (detail::Storable<State>) {
      spec_.state = &detail::type_of<State>;
      if constexpr (requires { State{}; }) spec_.default_start = start_kernel([](uint32_t) { return State{}; });
    }
  }
  explicit Machine(const State& initial) : Machine() { start(initial); }

  void start(const State& initial, const std::source_location& where = std::source_location::current()) {
    spec_.add_start({"start", where}, {}, start_kernel([initial](uint32_t) { return initial; }));
  }

  /// `start(domains..., make)`: a start for each argument list. `make` returns a State, or an optional one.
  template <detail::DomainLike First, class Second, class... Rest>
  void start(const First& first, const Second& second, const Rest&... rest) {
    detail::with_domains(
        [this]<class... Given, class F>(const detail::Arguments<Given...>& arguments, F make) {
          constexpr bool fits = std::is_invocable_r_v<std::optional<State>, const F&, const Given&...>;
          static_assert(fits, "vervet: a start takes one argument for each domain, and returns a State");
          if constexpr (fits) {
            spec_.add_start({"start", {}}, arguments.specs(),
                            start_kernel([=](uint32_t list) { return detail::call_with(make, arguments[list]); }));
          }
        },
        first, second, rest...);
  }

  /// `action(name, domains...).when(guard).does(effect)`. The guard is optional.
  template <class... Domains>
  [[nodiscard("an action needs .does(effect)")]] auto action(const Name& name, const Domains&... domains) {
    return [&]<class... Given>(const detail::Arguments<Given...>& arguments) {
      return ActionBuilder<State, detail::Always, Given...>(spec_.add_action(name, arguments.specs()), arguments, {});
    }(detail::arguments_from(domains...));
  }

  /// `predicate(name, test)` is a Condition. `predicate(name, domains..., test)` makes one from arguments.
  template <class... Rest>
  auto predicate(const Name& name, const Rest&... rest) const {
    return detail::with_domains(
        [&]<class... Given, class F>(const detail::Arguments<Given...>& arguments, F test) {
          auto with = [=](const Given&... given) {
            const std::optional<uint32_t> list = arguments.find(given...);
            if (!list) detail::refuse_arguments(name);
            return condition(name, arguments, *list, test);
          };
          if constexpr (sizeof...(Given) == 0) {
            return with();
          } else {
            return with;
          }
        },
        rest...);
  }

  // A property is `(name, domains..., claim)`, and must hold for every argument list. The claim is a Condition, a
  // function from the arguments to one, or a test of `(const State&, arguments...)`.
  template <class... Rest>
  void invariant(const Name& name, const Rest&... rest) {
    add_property(name, detail::Claim::Invariant, rest...);
  }
  template <class... Rest>
  void reachable(const Name& name, const Rest&... rest) {
    add_property(name, detail::Claim::Reachable, rest...);
  }
  template <class... Rest>
  void ltl(const Name& name, const Rest&... rest) {
    add_property(name, detail::Claim::Ltl, rest...);
  }
  template <class... Rest>
  void ctl(const Name& name, const Rest&... rest) {
    add_property(name, detail::Claim::Ctl, rest...);
  }
  /// The claim is about the initial states alone.
  template <class... Rest>
  void initially(const Name& name, const Rest&... rest) {
    add_property(name, detail::Claim::Initially, rest...);
  }
  /// Such a state is a proper end, and not a deadlock.
  template <class F>
  void final(const Name& name, const F& claim) {
    add_property(name, detail::Claim::Final, claim);
  }

  /// `test(before, after)` holds for every transition.
  template <class F>
  void step(const Name& name, F test) {
    step(name, any_action(), test);
  }
  /// `test(before, after)` holds for the transitions of these steps.
  template <class F>
  void step(const Name& name, const Steps& on, F test) {
    static_assert(detail::as_bool<detail::Predicate<F, State, State>>,
                  "vervet: a step property takes (const State& before, const State& after), and returns bool. For one "
                  "action, its arguments and then its result may follow");
    if constexpr (detail::Predicate<F, State, State>) {
      add_step(name, on,
               [test](const detail::PredicateInput& it) { return bool(test(state_at(it.state), state_at(it.after))); });
    }
  }
  /// For one action, the test may go on to take its arguments, and after those its result.
  template <class F, class R, class... Given>
  void step(const Name& name, const Action<R, Given...>& on, F test) {
    if constexpr (detail::Predicate<F, State, State, Given...>) {
      add_step(name, on, [test, arguments = on.arguments](const detail::PredicateInput& it) {
        return bool(detail::call_with(test, arguments[it.list], state_at(it.state), state_at(it.after)));
      });
    } else if constexpr (detail::Predicate<F, State, State, Given..., R>) {
      add_step(name, on, [test, arguments = on.arguments](const detail::PredicateInput& it) {
        const auto list = std::tuple_cat(arguments[it.list], std::tie(*static_cast<const R*>(it.result)));
        return bool(detail::call_with(test, list, state_at(it.state), state_at(it.after)));
      });
    } else {
      step(name, static_cast<const Steps&>(on), test);
    }
  }

  /// The property of this name passes only while it is vacuous.
  void expect_vacuous(const Name& name) { spec_.expect_vacuous(name); }
  /// These steps are meant never to be enabled. If one is, the property `disabled` is violated.
  void expect_disabled(const Steps& steps, const std::source_location& where = std::source_location::current()) {
    spec_.expect_disabled(steps, where);
  }

  /// A run in which one of the steps stays enabled for ever takes one of them again and again.
  void fair(const Steps& steps, const std::source_location& where = std::source_location::current()) {
    spec_.fairness.push_back({steps, false, false, where});
  }
  /// So does a run in which one is enabled again and again.
  void strong_fair(const Steps& steps, const std::source_location& where = std::source_location::current()) {
    spec_.fairness.push_back({steps, true, false, where});
  }
  /// These two make a separate fairness constraint for each action and argument list.
  void fair_each(const Steps& steps, const std::source_location& where = std::source_location::current()) {
    spec_.fairness.push_back({steps, false, true, where});
  }
  void strong_fair_each(const Steps& steps, const std::source_location& where = std::source_location::current()) {
    spec_.fairness.push_back({steps, true, true, where});
  }

  /// Traces show the variables that are named this way, in place of the state's own fields.
  template <class F>
  void show(std::string name, F read) {
    static_assert(detail::as_bool<detail::Reads<F, const State&>>,
                  "vervet: 'show' takes a function from (const State&) to a value");
    if constexpr (detail::Reads<F, const State&>) {
      const auto show_in = [read](const void* state, Value& out) {
        detail::show(std::invoke(read, state_at(state)), out);
      };
      using Shown = std::remove_cvref_t<std::invoke_result_t<const F&, const State&>>;
      spec_.variables.push_back({std::move(name), show_in, detail::shows_internals<Shown>});
    }
  }

  const detail::MachineSpec& spec() const { return spec_; }

 private:
  static const State& state_at(const void* state) { return *static_cast<const State*>(state); }

  template <class F>
  static std::shared_ptr<const detail::Kernel> start_kernel(F make) {
    std::shared_ptr<const detail::Kernel> kernel;
    if constexpr (detail::Storable<State>) kernel.reset(new detail::StartKernel<State>(std::move(make)));
    return kernel;
  }

  template <class F, class... Given>
  static Condition condition(const Name& name, const detail::Arguments<Given...>& arguments, uint32_t list,
                             const F& claim) {
    if constexpr (std::is_same_v<F, Condition>) {
      return claim;
    } else if constexpr (std::is_invocable_r_v<Condition, const F&, const Given&...>) {
      return detail::call_with(claim, arguments[list]);
    } else if constexpr (detail::Predicate<F, State, Given...> && detail::Storable<State>) {
      return detail::named_test(detail::call_text(name.text, arguments.specs(), list), detail::type_of<State>,
                                [claim, given = arguments[list], arguments](const detail::PredicateInput& it) {
                                  (void)arguments;  // kept, since the list may refer to its values
                                  return bool(detail::call_with(claim, given, state_at(it.state)));
                                });
    } else {
      static_assert(detail::as_bool<detail::Predicate<F, State, Given...>>,
                    "vervet: a predicate takes (const State&), then one argument for each domain, and returns bool");
      return Condition(nullptr);
    }
  }

  template <class... Rest>
  void add_property(const Name& name, detail::Claim kind, const Rest&... rest) {
    detail::with_domains(
        [&](const auto& arguments, auto claim) {
          spec_.add_property(name, kind, arguments.specs(),
                             [&](uint32_t list) { return condition(name, arguments, list, claim); });
        },
        rest...);
  }

  void add_step(const Name& name, const Steps& on, const detail::TestFunction& test) {
    const auto instance = [&](uint32_t) { return detail::named_test(name.text, *spec_.state, test); };
    spec_.add_property(name, detail::Claim::Step, {}, instance, on);
  }

  detail::MachineSpec spec_;
};

}  // namespace vervet::api
