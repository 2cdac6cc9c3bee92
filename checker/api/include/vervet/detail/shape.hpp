// Sorts every C++ type into one of a few shapes. Comparing, hashing, packing and showing all go by the shape.
#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vervet/detail/padding.hpp>

namespace vervet::api::detail {

enum class Shape : uint8_t {
  Keyed,  // `vervet_key(value)` says what matters of it
  Number,
  Float,
  Text,
  Bits,
  Array,
  Optional,
  Variant,
  Container,
  Adaptor,  // a queue or a stack
  Fields,
  Hashed,  // a class with private members that has == and std::hash
  Plain,   // a class with private members whose bytes are its value
  Unknown,
};

template <class T>
inline constexpr bool is_array = std::is_bounded_array_v<T>;
template <class T, size_t Size>
inline constexpr bool is_array<std::array<T, Size>> = true;
template <class T>
inline constexpr bool is_bitset = false;
template <size_t Size>
inline constexpr bool is_bitset<std::bitset<Size>> = true;

template <class T>
using ElementOf = std::remove_cvref_t<decltype(*std::begin(std::declval<const T&>()))>;
template <class T>
using KeyOf = std::remove_cvref_t<decltype(vervet_key(std::declval<const T&>()))>;

/// The key of a base, or of a type that T converts to, would merge values that differ in the rest of T. Overload
/// resolution prefers this template to such a key, and a key for T itself to this template.
namespace exactly {
struct NoKey {};
template <class T>
NoKey vervet_key(const T&);
template <class T>
concept Unkeyed = std::is_same_v<decltype(vervet_key(std::declval<const T&>())), NoKey>;
}  // namespace exactly

/// A user's own class may hold more than its iterators show, so only these are taken to be their elements.
template <class T>
concept WellKnown = spell_type<T>().starts_with("std::") || spell_type<T>().starts_with("boost::");

template <class T>
const typename T::container_type& contents(const T& adaptor) {
  struct Accessor : T {
    using T::c;
  };
  return adaptor.*&Accessor::c;
}

/// Whether the described parts, laid side by side, fill the class. A member that is left out would merge states.
template <class T, class... Part>
constexpr bool fills(Types<Part...>) {
  size_t end = std::is_polymorphic_v<T> && !(std::is_base_of_v<Part, T> || ...) ? sizeof(void*) : 0;
  ((end = ((end + alignof(Part) - 1) / alignof(Part) * alignof(Part)) + sizeof(Part)), ...);
  return end + alignof(T) > sizeof(T);
}

template <class T>
concept FullyDescribed = Described<T> && fills<T>(FieldTypes<T>());

template <class T>
constexpr Shape classify() {
  if constexpr (requires(const T& value) { vervet_key(value); } && !exactly::Unkeyed<T>) {
    return Shape::Keyed;
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return sizeof(T) <= sizeof(uint64_t) ? Shape::Number : Shape::Unknown;
  } else if constexpr (std::is_floating_point_v<T>) {
    return Shape::Float;
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
    return Shape::Text;
  } else if constexpr (is_array<T>) {
    return Shape::Array;
  } else if constexpr (!std::is_class_v<T> || requires { typename T::element_type; }) {
    return Shape::Unknown;  // copies of a state would share what a pointer leads to
  } else if constexpr (is_bitset<T>) {
    return Shape::Bits;
  } else if constexpr (is_a<T, std::optional>) {
    return Shape::Optional;
  } else if constexpr (is_a<T, std::variant>) {
    return Shape::Variant;
  } else if constexpr (WellKnown<T> && requires(const T& value) { value.begin(), value.max_size(); }) {
    return Shape::Container;
  } else if constexpr (WellKnown<T> && requires { typename T::container_type; }) {
    return Shape::Adaptor;
  } else if constexpr (Tuple<T> || Aggregate<T>) {
    return Shape::Fields;
  } else if constexpr (std::equality_comparable<T> && requires(const T& value) { std::hash<T>()(value); }) {
    return Shape::Hashed;
  } else if constexpr (FullyDescribed<T> && !(std::has_unique_object_representations_v<T> && IsItsBytes<T>)) {
    return Shape::Fields;
  } else {
    return IsItsBytes<T> ? Shape::Plain : Shape::Unknown;
  }
}
template <class T>
inline constexpr Shape shape_of = classify<T>();

/// The types that T is made of.
template <class T>
constexpr auto parts_of() {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::Keyed) {
    return Types<KeyOf<T>>();
  } else if constexpr (shape == Shape::Array) {
    return Types<ElementOf<T>>();
  } else if constexpr (shape == Shape::Optional || shape == Shape::Container || shape == Shape::Adaptor) {
    return Types<std::remove_cv_t<typename T::value_type>>();
  } else if constexpr (shape == Shape::Variant) {
    return []<class... Each>(const std::variant<Each...>*) { return Types<Each...>(); }(static_cast<T*>(nullptr));
  } else if constexpr (shape == Shape::Fields) {
    return FieldTypes<T>();
  } else {
    return Types<>();
  }
}

/// Whether `Test` holds for T and all its parts, at any depth. `Above` lists the types around T, since a tree contains
/// itself.
template <template <class> class Test, class T, class... Above>
constexpr bool all_parts() {
  if constexpr ((std::is_same_v<T, Above> || ...)) {
    return true;
  } else {
    return Test<T>::value &&
           []<class... Part>(Types<Part...>) { return (all_parts<Test, Part, T, Above...>() && ...); }(parts_of<T>());
  }
}

template <class T>
struct HasKnownShape : std::bool_constant<shape_of<T> != Shape::Unknown> {};

/// Whether two values of T can be told apart exactly.
template <class T>
constexpr bool is_known() {
  return all_parts<HasKnownShape, T>();
}

template <class T>
concept Storable = std::is_copy_constructible_v<T> && is_known<T>();

}  // namespace vervet::api::detail
