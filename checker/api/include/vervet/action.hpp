// An action while it is being declared, and the handle by which properties, fairness and fixtures name it afterwards.
#pragma once

#include <vervet/detail/machine_spec.hpp>

namespace vervet::api {

/// Used as Steps, it stands for the action with any arguments.
template <class R, class... Given>
class Action : public Steps {
 public:
  Action(std::shared_ptr<const detail::ActionSpec> spec, detail::Arguments<Given...> lists)
      : Steps{{{std::move(spec), std::nullopt}}}, arguments(std::move(lists)) {}

  /// The action with these arguments alone.
  Steps operator()(const Given&... given) const {
    const std::optional<uint32_t> list = arguments.find(given...);
    if (!list) detail::refuse_arguments(choices[0].action->name);
    return {{{choices[0].action, list}}};
  }

  detail::Arguments<Given...> arguments;
};

template <class State, class GuardFunction, class... Given>
class [[nodiscard("an action needs .does(effect)")]] ActionBuilder {
 public:
  ActionBuilder(std::shared_ptr<detail::ActionSpec> spec, detail::Arguments<Given...> arguments, GuardFunction guard)
      : spec_(std::move(spec)), arguments_(std::move(arguments)), guard_(std::move(guard)) {}

  template <class F>
  auto when(F guard) const {
    static_assert(std::is_same_v<GuardFunction, detail::Always>, "vervet: an action has one guard");
    static_assert(detail::as_bool<detail::Guard<F, State, Given...>>,
                  "vervet: a guard takes (const State&), or that and the action's arguments, and returns bool");
    if constexpr (detail::Guard<F, State, Given...>) {
      return ActionBuilder<State, F, Given...>(spec_, arguments_, std::move(guard));
    } else {
      return *this;
    }
  }

  /// What the effect returns, if anything, is the action's result.
  template <class F>
  auto does(F effect) const {
    static_assert(detail::as_bool<detail::Effect<F, State, Given...>>,
                  "vervet: an effect takes (State&), by reference, and then one argument for each domain");
    if constexpr (detail::Effect<F, State, Given...> && detail::Storable<State>) {
      using R = detail::Returned<F, State, Given...>;
      constexpr bool fits = std::is_void_v<R> || detail::Storable<R>;
      static_assert(fits, "vervet: an action's result must be of a type that could be a state");
      if constexpr (fits) {
        if constexpr (!std::is_void_v<R>) spec_->result = &detail::type_of<R>;
        spec_->kernel.reset(
            new detail::ActionKernel<State, GuardFunction, F, Given...>(arguments_, guard_, std::move(effect)));
      }
      return Action<R, Given...>(spec_, arguments_);
    } else {
      return Action<void, Given...>(spec_, arguments_);
    }
  }

 private:
  std::shared_ptr<detail::ActionSpec> spec_;
  detail::Arguments<Given...> arguments_;
  GuardFunction guard_;
};

}  // namespace vervet::api
