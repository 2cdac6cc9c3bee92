// Converts between a user's types and the JSON form that the adapter protocol gives to a model's values.
#pragma once

#include <boost/json/value.hpp>
#include <limits>
#include <utility>
#include <vervet/detail/comparing.hpp>

namespace vervet::api::detail {

using Json = boost::json::value;

template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept Record = (Aggregate<T> || Described<T>) && !is_array<T>;

/// For types that have no parts of their own in a model, such as an enum.
Json json_as_shown(Showable value);
/// The key of an object is a string, also where the model's value is a number.
std::string key_from(const Json& value);
Json number_in_key(std::string_view key);
/// Whether a member of an enum, with or without a payload, has this name.
bool is_member(const Json& value, std::string_view name);
/// Ends the test with Misuse.
[[noreturn]] void refuse_argument(const Json& value, std::string_view type);

template <class T>
Json json_from(const T& value) {
  if constexpr (std::is_same_v<T, Json>) {
    return value;
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return json_as_shown(Showable(std::string_view(value)));
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<double>(value);
  } else if constexpr (is_a<T, std::optional>) {
    return value ? json_from(*value) : Json();
  } else if constexpr (is_a<T, std::variant>) {
    const auto member = []<class Held>(const Held& held) -> Json {
      if constexpr (std::is_same_v<Held, std::monostate>) return {};
      if constexpr (!Record<Held>) return json_from(held);
      const std::string name = type_name(spell_type<Held>());
      if constexpr (std::is_empty_v<Held>) return Json(name);
      boost::json::object tagged;
      tagged[name] = json_from(held);
      return tagged;
    };
    return std::visit(member, value);
  } else if constexpr (Map<T>) {
    boost::json::object entries;
    for (const auto& [key, item] : value) entries[key_from(json_from(key))] = json_from(item);
    return entries;
  } else if constexpr (requires { std::begin(value) != std::end(value); }) {
    boost::json::array items;
    for (auto item = std::begin(value); item != std::end(value); ++item)
      items.push_back(json_from<ElementOf<T>>(*item));
    return items;
  } else if constexpr (Tuple<T>) {
    boost::json::array items;
    with_fields(value, [&](const auto&... item) { (items.push_back(json_from(item)), ...); });
    return items;
  } else if constexpr (Record<T>) {
    static const Keys keys = field_names<T>();
    boost::json::object fields;
    with_fields(value, [&](const auto&... field) { (fields.emplace(keys[fields.size()], json_from(field)), ...); });
    return fields;
  } else {
    return json_as_shown(Showable(value));
  }
}

template <class T>
T from_json(const Json& json);

template <class Enum>
std::optional<Enum> enumerator_named(std::string_view name) {
  static const auto known = [] {
    std::vector<std::pair<std::string, Enum>> all;
    if constexpr (boost::describe::has_describe_enumerators<Enum>::value) {
      [&]<template <class...> class List, class... Each>(List<Each...>) {
        (all.emplace_back(Each::name, Each::value), ...);
      }(boost::describe::describe_enumerators<Enum>());
    } else {
      for (size_t number = 0; number < enum_spellings<Enum>.size(); ++number) {
        if (std::string own = enumerator_name(enum_spellings<Enum>[number]); !own.empty())
          all.emplace_back(std::move(own), static_cast<Enum>(number));
      }
    }
    return all;
  }();
  for (const auto& [own, value] : known) {
    if (own == name) return value;
  }
  return std::nullopt;
}

template <class... Each>
std::optional<std::variant<Each...>> member_from(const Json& json, const std::variant<Each...>* /*type*/) {
  std::optional<std::variant<Each...>> member;
  const Json payload = json.is_object() && !json.get_object().empty() ? json.get_object().begin()->value()
                                                                      : Json(boost::json::object_kind);
  ((is_member(json, type_name(spell_type<Each>())) ? void(member.emplace(from_json<Each>(payload))) : void()), ...);
  return member;
}

template <class T>
std::optional<T> record_from(const boost::json::object& fields) {
  static const Keys keys = field_names<T>();
  if (fields.size() != keys.size()) return std::nullopt;
  for (const std::string& key : keys) {
    if (!fields.contains(key)) return std::nullopt;
  }
  return [&]<class... Field>(Types<Field...>) {
    [[maybe_unused]] size_t next = 0;
    return T{from_json<Field>(fields.at(keys[next++]))...};
  }(FieldTypes<T>());
}

template <class T>
std::optional<T> items_from(const boost::json::array& items) {
  T all{};
  if constexpr (is_array<T>) {
    if (items.size() != all.size()) return std::nullopt;
    for (size_t index = 0; index < all.size(); ++index) all[index] = from_json<typename T::value_type>(items[index]);
  } else {
    for (const Json& item : items) all.insert(all.end(), from_json<typename T::value_type>(item));
  }
  return all;
}

template <class T>
T entries_from(const boost::json::object& entries) {
  using Key = typename T::key_type;
  T all;
  for (const auto& entry : entries) {
    all.emplace(from_json<Key>(std::is_integral_v<Key> ? number_in_key(entry.key()) : Json(entry.key())),
                from_json<typename T::mapped_type>(entry.value()));
  }
  return all;
}

template <class T>
std::optional<T> number_from(int64_t number) {
  const auto narrow = static_cast<T>(number);
  if (static_cast<int64_t>(narrow) != number || (number < 0 && std::is_unsigned_v<T>)) return std::nullopt;
  return narrow;
}

template <class T>
T from_json(const Json& json) {
  std::optional<T> value;
  if constexpr (std::is_same_v<T, Json>) {
    value = json;
  } else if constexpr (std::is_same_v<T, bool>) {
    if (json.is_bool()) value = json.get_bool();
  } else if constexpr (std::is_same_v<T, char>) {
    if (json.is_string() && json.get_string().size() == 1) value = json.get_string()[0];
  } else if constexpr (std::is_arithmetic_v<T>) {
    if (json.is_int64()) value = number_from<T>(json.get_int64());
  } else if constexpr (std::is_enum_v<T>) {
    if (json.is_string()) value = enumerator_named<T>(json.get_string());
  } else if constexpr (shape_of<T> == Shape::Text) {
    if (json.is_string()) value.emplace(json.get_string().data(), json.get_string().size());
  } else if constexpr (is_a<T, std::optional>) {
    value.emplace();
    if (!json.is_null()) value->emplace(from_json<typename T::value_type>(json));
  } else if constexpr (is_a<T, std::variant>) {
    value = member_from(json, static_cast<const T*>(nullptr));
  } else if constexpr (Map<T>) {
    if (json.is_object()) value = entries_from<T>(json.get_object());
  } else if constexpr (is_array<T> || requires(T all) { all.insert(all.end(), *all.begin()); }) {
    if (json.is_array()) value = items_from<T>(json.get_array());
  } else if constexpr (Aggregate<T>) {
    if (json.is_object()) value = record_from<T>(json.get_object());
  } else {
    static_assert(as_bool<Aggregate<T>>,
                  "vervet: a model's argument arrives as a bool, number, enum, string, optional, variant, container, "
                  "aggregate or boost::json::value");
  }
  if (!value) refuse_argument(json, spell_type<T>());
  return *std::move(value);
}

}  // namespace vervet::api::detail
