// What the library asks of the functions that users hand it, so that a mistake is one sentence from the compiler.
#pragma once

#include <functional>
#include <memory>
#include <tuple>
#include <type_traits>

namespace vervet::api::detail {

template <class F, class... Given>
concept Predicate = std::is_invocable_v<const F&, const Given&...> &&
                    std::is_constructible_v<bool, std::invoke_result_t<const F&, const Given&...>>;

template <class Signature>
inline constexpr bool first_is_a_copy = false;
template <class R, class First, class... Rest>
inline constexpr bool first_is_a_copy<std::function<R(First, Rest...)>> = !std::is_reference_v<First>;

/// An effect that takes its first argument by value would compile, and change nothing.
template <class F>
concept TakesACopy = first_is_a_copy<decltype(std::function{std::declval<F>()})>;

template <class R, class Lambda, class First, class... Rest>
inline constexpr bool first_is_a_copy<R (Lambda::*)(First, Rest...) const> = !std::is_reference_v<First>;

/// The same mistake in a generic lambda, as in `[](auto subject) {…}`. It is no mistake if the subject is a pointer.
/// A lambda with `auto&` cannot be called with a temporary, so this test never compiles its body for another type.
template <class F, class Subject, class... Given>
concept TakesACopyOfAny =
    !requires(Subject pointer) { *pointer; } && std::is_invocable_v<const F&, Subject, const Given&...> &&
    (first_is_a_copy<decltype(&F::template operator()<Subject>)> ||
     first_is_a_copy<decltype(&F::template operator()<Subject, Given...>)>);

template <class F, class Subject, class... Given>
concept Effect = !TakesACopy<F> && std::is_invocable_v<const F&, Subject&, const Given&...> &&
                 !TakesACopyOfAny<F, Subject, Given...>;

/// Whether `F` gives a value when it is called.
template <class F, class... Given>
concept Reads = std::is_invocable_v<const F&, Given...> && !std::is_void_v<std::invoke_result_t<const F&, Given...>>;

template <class F, class Subject, class... Given>
using Returned = std::decay_t<std::invoke_result_t<const F&, Subject&, const Given&...>>;

/// Calls `function(leading..., list...)`.
template <class F, class List, class... Leading>
[[gnu::always_inline]] inline decltype(auto) call_with(const F& function, const List& list, Leading&... leading) {
  return [&]<size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) -> decltype(auto) {
    return std::invoke(function, leading..., std::get<Index>(list)...);
  }(std::make_index_sequence<std::tuple_size_v<List>>());
}

template <class F, class Subject, class... Given>
concept Guard = Predicate<F, Subject, Given...> || Predicate<F, Subject>;

/// A guard may leave out the arguments.
template <class F, class Subject, class... Given>
[[gnu::always_inline]] inline bool allows(const F& guard, const Subject& subject, const std::tuple<Given...>& list) {
  if constexpr (Predicate<F, Subject, Given...>) {
    return static_cast<bool>(call_with(guard, list, subject));
  } else {
    return static_cast<bool>(std::invoke(guard, subject));
  }
}

struct Always {
  bool operator()(const auto&) const { return true; }
};

/// The result of `make` is constructed on the heap, so the object need not be movable.
template <class Object, class Make, class... Given>
std::shared_ptr<Object> create(const Make& make, const Given&... given) {
  return std::shared_ptr<Object>(new Object(std::invoke(make, given...)));
}

}  // namespace vervet::api::detail
