// Turns a C++ value into the Value that reports print. Any type can be shown somehow.
#pragma once

#include <boost/describe/enumerators.hpp>
#include <iosfwd>
#include <span>
#include <vector>
#include <vervet/detail/shape.hpp>

namespace vervet {
struct Value;
}

namespace vervet::api::detail {

using Keys = std::vector<std::string>;
enum class Group : uint8_t { List, Array, Set };

void show_bool(bool truth, Value& out);
void show_signed(int64_t number, Value& out);
void show_unsigned(uint64_t number, Value& out);
void show_float(float number, Value& out);
void show_float(double number, Value& out);
void show_text(std::string_view text, Value& out);
void show_name(std::string_view name, Value& out);
void show_bytes(std::span<const unsigned char> bytes, Value& out);
void show_printed(const void* value, void (*print)(std::ostream&, const void*), Value& out);
/// `spelling` is from `spell`. The number is shown if that is null, or names no enumerator.
void show_enumerator(const char* spelling, int64_t number, Value& out);
void begin_group(Group group, Value& out);
/// `keys` must outlive the value.
void begin_record(std::string_view type, const Keys& keys, Value& out);
Value& add_item(Value& group);
void sort_items(Value& group);
/// Returns the last identifier in a spelling.
std::string last_name(std::string_view spelling);
/// It is empty if the spelling is that of a number.
std::string enumerator_name(const char* spelling);
std::string type_name(std::string_view spelling);

template <class T>
Keys field_names() {
  constexpr size_t count = []<class... Part>(Types<Part...>) { return sizeof...(Part); }(FieldTypes<T>());
  Keys keys;
  if constexpr (!Aggregate<T>) {
    [&]<template <class...> class List, class... Base, class... Member>(List<Base...>, List<Member...>) {
      keys = {type_name(spell_type<typename Base::type>())..., Member::name...};
    }(BasesOf<T>(), MembersOf<T>());
  } else if constexpr (Addressable<T> && std::is_move_assignable_v<T>) {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      keys = {last_name(spell_field<T, Index>())...};
    }(std::make_index_sequence<count>());
  } else {
    while (keys.size() < count) keys.push_back("field" + std::to_string(keys.size() + 1));
  }
  return keys;
}

template <class Enum>
inline constexpr auto enum_spellings = []<size_t... Number>(std::index_sequence<Number...>) {
  return std::array{spell<std::bit_cast<Enum>(static_cast<std::underlying_type_t<Enum>>(Number))>()...};
}(std::make_index_sequence<64>());

template <class Enum>
void show_enum(Enum value, Value& out) {
  const auto number = static_cast<int64_t>(value);
  if constexpr (boost::describe::has_describe_enumerators<Enum>::value) {
    const bool is_named = [&]<template <class...> class List, class... Each>(List<Each...>) {
      return ((Each::value == value && (show_name(Each::name, out), true)) || ...);
    }(boost::describe::describe_enumerators<Enum>());
    if (!is_named) show_signed(number, out);
  } else {
    constexpr const auto& spellings = enum_spellings<Enum>;
    const auto index = static_cast<size_t>(number);
    show_enumerator(index < spellings.size() ? spellings[index] : nullptr, number, out);
  }
}

template <class T>
concept Printable = requires(std::ostream& stream, const T& value) { operator<<(stream, value); };

template <class T>
constexpr bool hides_internals() {
  if constexpr (shape_of<T> == Shape::Keyed) {
    return !Described<T>;
  } else if constexpr (shape_of<T> == Shape::Hashed || shape_of<T> == Shape::Unknown) {
    return !std::is_class_v<T> || (!Described<T> && Printable<T>);
  } else {
    return true;
  }
}
template <class T>
struct HidesInternals : std::bool_constant<hides_internals<T>()> {};

/// Whether `show` opens a class whose identity the user defines, so that equal values may look different.
template <class T>
inline constexpr bool shows_internals = !all_parts<HidesInternals, T>();

template <class T>
void show(const T& value, Value& out) {
  constexpr Shape shape = shape_of<T>;
  constexpr bool is_opaque = shape == Shape::Keyed || shape >= Shape::Hashed;
  const auto show_each = [&](const auto&... parts) { (show(parts, add_item(out)), ...); };
  if constexpr (std::is_same_v<T, bool>) {
    show_bool(value, out);
  } else if constexpr (std::is_same_v<T, char>) {
    show_text({&value, 1}, out);
  } else if constexpr (std::is_enum_v<T>) {
    show_enum(value, out);
  } else if constexpr (shape == Shape::Number && std::is_signed_v<T>) {
    show_signed(static_cast<int64_t>(value), out);
  } else if constexpr (shape == Shape::Number) {
    show_unsigned(static_cast<uint64_t>(value), out);
  } else if constexpr (shape == Shape::Float) {
    show_float(static_cast<std::conditional_t<std::is_same_v<T, float>, float, double>>(value), out);
  } else if constexpr (shape == Shape::Text) {
    show_text(value, out);
  } else if constexpr (shape == Shape::Bits) {
    begin_group(Group::Set, out);
    for (size_t i = 0; i < value.size(); ++i) {
      if (value[i]) show_unsigned(i, add_item(out));
    }
  } else if constexpr (shape == Shape::Optional) {
    if (value) show(*value, out);
  } else if constexpr (shape == Shape::Variant) {
    std::visit([&](const auto& held) { show(held, out); }, value);
  } else if constexpr (shape == Shape::Adaptor) {
    show(contents(value), out);
  } else if constexpr (Tuple<T>) {
    begin_group(Group::List, out);
    with_fields(value, show_each);
  } else if constexpr (shape == Shape::Fields || (is_opaque && Described<T>)) {
    static const Keys keys = field_names<T>();
    begin_record(spell_type<T>(), keys, out);
    with_fields(value, show_each);
  } else if constexpr (is_opaque && Printable<T>) {
    show_printed(
        std::addressof(value), [](std::ostream& stream, const void* it) { stream << *static_cast<const T*>(it); }, out);
  } else if constexpr (shape == Shape::Keyed) {
    show(vervet_key(value), out);
  } else if constexpr (requires { std::begin(value) != std::end(value); }) {
    constexpr bool has_keys = requires { typename T::key_type; };
    begin_group(is_array<T> ? Group::Array : has_keys ? Group::Set : Group::List, out);
    for (auto item = std::begin(value); item != std::end(value); ++item) show<ElementOf<T>>(*item, add_item(out));
    if (requires { typename T::hasher; }) sort_items(out);
  } else if constexpr (requires { T::period::num + value.count(); }) {
    show(value.count(), out);
  } else if constexpr (std::is_class_v<T> && std::is_trivially_copyable_v<T>) {
    show_bytes(bytes_without_padding(value), out);
  } else {
    show_name("?", out);
  }
}

}  // namespace vervet::api::detail
