// Equality and hashing of values, part by part. Padding, capacity and the order of a hash table play no part.
#pragma once

#include <cmath>
#include <utility>
#include <vervet/detail/shape.hpp>

namespace vervet::api::detail {

template <class T>
concept Unordered = requires { typename T::hasher; };

template <class T>
struct IsComparedWhole : std::bool_constant<shape_of<T> != Shape::Keyed && shape_of<T> != Shape::Hashed &&
                                            !Described<T> && !Unordered<T>> {};

/// Whether values that are the `same` may still differ in something that the user's code can see.
template <class T>
inline constexpr bool has_loose_identity = !all_parts<IsComparedWhole, T>();

template <class T>
bool same(const T& a, const T& b);

template <Unordered T>
bool same_in_any_order(const T& a, const T& b) {
  const auto copies = [](const T& table, const typename T::value_type& item) {
    size_t count = 0;
    auto range = [&] {
      if constexpr (requires { typename T::mapped_type; }) {
        return table.equal_range(item.first);
      } else {
        return table.equal_range(item);
      }
    }();
    for (; range.first != range.second; ++range.first) count += same(*range.first, item) ? 1U : 0U;
    return count;
  };
  for (const auto& item : a) {
    if (copies(a, item) != copies(b, item)) return false;
  }
  return a.size() == b.size();
}

template <class T>
bool same(const T& a, const T& b) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::Keyed) {
    return same<KeyOf<T>>(vervet_key(a), vervet_key(b));
  } else if constexpr (shape == Shape::Float) {
    return a == b || (a != a && b != b);  // NOLINT(misc-redundant-expression): neither is a number
  } else if constexpr (shape == Shape::Container && Unordered<T>) {
    return same_in_any_order(a, b);
  } else if constexpr (shape == Shape::Container || shape == Shape::Array) {
    auto other = std::begin(b);
    for (auto item = std::begin(a); item != std::end(a); ++item, ++other) {
      if (other == std::end(b) || !same<ElementOf<T>>(*item, *other)) return false;
    }
    return other == std::end(b);
  } else if constexpr (shape == Shape::Adaptor) {
    return same(contents(a), contents(b));
  } else if constexpr (shape == Shape::Optional) {
    return a && b ? same(*a, *b) : !a && !b;
  } else if constexpr (shape == Shape::Variant) {
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
      return ((a.index() == Index && b.index() == Index && same(std::get<Index>(a), std::get<Index>(b))) || ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (shape == Shape::Fields) {
    // A description may have forgotten a small member, which the class's own == still compares.
    if constexpr (!Tuple<T> && !Aggregate<T> && std::equality_comparable<T>) {
      if (!(a == b)) return false;
    }
    return with_fields(a, [&](const auto&... ours) {
      return with_fields(b, [&](const auto&... theirs) { return (same(ours, theirs) && ...); });
    });
  } else if constexpr (shape == Shape::Plain) {
    return bytes_without_padding(a) == bytes_without_padding(b);
  } else {
    return a == b;
  }
}

inline uint64_t mix(uint64_t hash, uint64_t more) {
  const auto product = static_cast<__uint128_t>(hash ^ more ^ 0xD6E8FEB86659FD93) * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

/// The hash does not vary between runs. Values that are the `same` have one hash, except for those that are equal and
/// yet behave differently, which must be two states: zeros of different signs, and ring buffers of different
/// capacities.
template <class T>
uint64_t hash_of(const T& value, uint64_t hash = 0) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::Keyed) {
    return hash_of<KeyOf<T>>(vervet_key(value), hash);
  } else if constexpr (shape == Shape::Number) {
    return mix(hash, static_cast<uint64_t>(value));
  } else if constexpr (shape == Shape::Container && Unordered<T>) {
    uint64_t sum = 0;
    for (const auto& item : value) sum += hash_of(item);
    return mix(hash, sum);
  } else if constexpr (shape == Shape::Container || shape == Shape::Array) {
    uint64_t count = 0;
    for (auto item = std::begin(value); item != std::end(value); ++item, ++count) {
      hash = hash_of<ElementOf<T>>(*item, hash);
    }
    if constexpr (requires(T& ring) { ring.set_capacity(ring.capacity()); }) hash = mix(hash, value.capacity());
    return mix(hash, ~count);
  } else if constexpr (shape == Shape::Adaptor) {
    return hash_of(contents(value), hash);
  } else if constexpr (shape == Shape::Optional) {
    return value ? hash_of(*value, mix(hash, 1)) : mix(hash, 0);
  } else if constexpr (shape == Shape::Variant) {
    return std::visit([&](const auto& held) { return hash_of(held, mix(hash, value.index())); }, value);
  } else if constexpr (shape == Shape::Fields) {
    with_fields(value, [&](const auto&... fields) { ((hash = hash_of(fields, hash)), ...); });
    return hash;
  } else if constexpr (shape == Shape::Plain) {
    return hash_of(bytes_without_padding(value), hash);
  } else if constexpr (shape == Shape::Float) {
    return mix(hash, std::isnan(value) ? 1 : value == 0 && std::signbit(value) ? 2 : std::hash<T>()(value));
  } else {
    return mix(hash, std::hash<T>()(value));
  }
}

template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;

template <class T>
concept CString = std::is_same_v<T, const char*> || std::is_same_v<T, char*>;

template <class Expected, class Actual>
concept Comparable = (std::is_same_v<Expected, Actual> && is_known<Expected>()) ||
                     requires(const Expected& expected, const Actual& actual) { expected == actual; };

/// Whether the object under test gave what the model expects. Their types may differ.
template <class Expected, class Actual>
bool matches(const Expected& expected, const Actual& actual) {
  if constexpr (Integer<Expected> && Integer<Actual>) {
    return std::cmp_equal(+expected, +actual);
  } else if constexpr (CString<Expected> && CString<Actual>) {
    return expected == actual || (expected != nullptr && actual != nullptr && std::string_view(expected) == actual);
  } else if constexpr (!std::is_same_v<Expected, Actual> || !is_known<Expected>() ||
                       (shape_of<Expected> == Shape::Plain && std::equality_comparable<Expected>)) {
    return expected == actual;
  } else {
    return same(expected, actual);
  }
}

}  // namespace vervet::api::detail
