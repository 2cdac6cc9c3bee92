// How a test says that the real thing is not as expected. Values are shown only once they differ.
#pragma once

#include <vervet/detail/identity.hpp>
#include <vervet/detail/showing.hpp>

namespace vervet::api::detail {

/// A value of any type, for as long as one call lasts.
struct Showable {
  template <class T>
  explicit Showable(const T& it)
      : value(std::addressof(it)),
        show([](const void* own, Value& out) { detail::show(*static_cast<const T*>(own), out); }) {}

  const void* value;
  void (*show)(const void* value, Value& out);
};

/// Throws. Where `name` is empty, the fields of the two are set side by side.
[[noreturn]] void throw_difference(std::string_view name, Showable expected, Showable actual);

template <class Expected, class Actual>
void verify(std::string_view name, const Expected& expected, const Actual& actual) {
  static_assert(as_bool<Comparable<Expected, Actual>>,
                "vervet: what is expected and what the object gives must be comparable with ==, or of one type that "
                "could be a state");
  if constexpr (Comparable<Expected, Actual>) {
    if (!matches(expected, actual)) throw_difference(name, Showable(expected), Showable(actual));
  }
}

}  // namespace vervet::api::detail
