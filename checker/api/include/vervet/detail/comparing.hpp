// Compares what the object under test gives with what is expected. Values are shown only if they differ.
#pragma once

#include <vervet/detail/identity.hpp>
#include <vervet/detail/showing.hpp>

namespace vervet::api::detail {

/// A reference to a value of any type, with the function that shows it.
struct Showable {
  template <class T>
  explicit Showable(const T& it)
      : value(std::addressof(it)),
        show([](const void* own, Value& out) { detail::show(*static_cast<const T*>(own), out); }) {}

  const void* value;
  void (*show)(const void* value, Value& out);
};

/// If `name` is empty, the report sets the fields of the two values side by side.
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
