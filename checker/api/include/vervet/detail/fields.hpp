// Reaches the parts of a user's type, and their names, with no help from the user where C++20 allows that.
#pragma once

#include <boost/describe/bases.hpp>
#include <boost/describe/members.hpp>
#include <boost/pfr/tuple_size.hpp>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace vervet::api::detail {

template <class... Each>
struct Types {};

/// A static_assert on a concept would add a long explanation to our one sentence. On a plain bool it does not.
template <bool Truth>
inline constexpr bool as_bool = Truth;

/// Compilers write template arguments into a function's name, which is the only place to learn them from.
template <class T>
constexpr std::string_view spell_type() {
  const std::string_view name = __PRETTY_FUNCTION__;
  const size_t begin = name.find("T = ") + 4;
  return name.substr(begin, std::min(name.find(';', begin), name.size() - 1) - begin);
}
template <auto Constant>
constexpr const char* spell() {
  return __PRETTY_FUNCTION__;
}

/// Storage for a T that has not been constructed.
template <class T>
union Uninitialised {
  constexpr Uninitialised() : nothing() {}
  constexpr ~Uninitialised() {}  // NOLINT(modernize-use-equals-default): that would delete it

  char nothing;
  T value;
};
template <class T>
inline constexpr Uninitialised<T> uninitialised;

struct Anything {
  /// It is never called, but Clang wants a definition if T is in an anonymous namespace.
  template <class T>
  operator T() const {
    __builtin_unreachable();
  }
};
template <class Derived>
struct AnyBase {
  template <class T>
    requires(std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived>)
  operator T() const;
  template <class T>
    requires(!std::is_base_of_v<T, Derived>)
  operator T() const = delete;
};

// NOLINTBEGIN(bugprone-macro-parentheses): these macros write code, not expressions
#define VERVET_FIELD_LIMIT 49
#define VERVET_BRACES(z, n, data) {},

/// Boost.PFR takes each element of a C array for a field. A pair of braces for each field does not, and works
/// wherever the fields have default constructors.
template <class T>
constexpr size_t count_fields() {
#define VERVET_TRY_COUNT(z, n, data)                                          \
  if constexpr (!requires { T{BOOST_PP_REPEAT_##z(n, VERVET_BRACES, )}; }) {  \
    return boost::pfr::tuple_size_v<T>;                                       \
  } else if constexpr (                                                       \
      !requires { T{BOOST_PP_REPEAT_##z(n, VERVET_BRACES, ){}}; } &&          \
      !requires { T{BOOST_PP_REPEAT_##z(n, VERVET_BRACES, ) Anything{}}; }) { \
    return n;                                                                 \
  } else
  BOOST_PP_REPEAT(VERVET_FIELD_LIMIT, VERVET_TRY_COUNT, ) return VERVET_FIELD_LIMIT;
#undef VERVET_TRY_COUNT
}

template <class T>
concept Aggregate = std::is_class_v<T> && std::is_aggregate_v<T> && !requires { T{AnyBase<T>{}}; } &&
                    (count_fields<T>() < VERVET_FIELD_LIMIT);
template <class T>
concept Described = std::is_class_v<T> && boost::describe::has_describe_members<T>::value;

#define VERVET_ADDRESS(z, n, data) &field##n
/// Calls `visit(fields...)` with the fields of an aggregate. A bit-field is passed as a copy.
template <class T, class Visit>
[[gnu::always_inline]] constexpr auto with_aggregate(T& value, const Visit& visit) {
  constexpr size_t count = count_fields<std::remove_const_t<T>>();
#define VERVET_TRY_BINDING(z, n, data)                   \
  if constexpr (count == (n)) {                          \
    auto& [BOOST_PP_ENUM_PARAMS_Z(z, n, field)] = value; \
    return visit(BOOST_PP_ENUM_PARAMS_Z(z, n, field));   \
  } else
  BOOST_PP_REPEAT_FROM_TO(1, VERVET_FIELD_LIMIT, VERVET_TRY_BINDING, ) return visit();
#undef VERVET_TRY_BINDING
}

template <class T>
constexpr auto has_bit_fields(const T& value) {
  constexpr size_t count = count_fields<T>();
#define VERVET_TRY_BINDING(z, n, data)                                                                   \
  if constexpr (count == (n)) {                                                                          \
    [[maybe_unused]] auto& [BOOST_PP_ENUM_PARAMS_Z(z, n, field)] = value;                                \
    return std::bool_constant<!requires { std::make_tuple(BOOST_PP_ENUM_##z(n, VERVET_ADDRESS, )); }>(); \
  } else
  BOOST_PP_REPEAT_FROM_TO(1, VERVET_FIELD_LIMIT, VERVET_TRY_BINDING, ) return std::false_type();
#undef VERVET_TRY_BINDING
}
#undef VERVET_ADDRESS
#undef VERVET_BRACES
#undef VERVET_FIELD_LIMIT
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
concept Addressable = Aggregate<T> && !decltype(has_bit_fields(std::declval<T>()))::value;

template <class T>
using BasesOf = boost::describe::describe_bases<T, boost::describe::mod_any_access>;
template <class T>
using MembersOf = boost::describe::describe_members<T, boost::describe::mod_any_access>;

template <class T, template <class...> class Kind>
inline constexpr bool is_a = false;
template <class... Arguments, template <class...> class Kind>
inline constexpr bool is_a<Kind<Arguments...>, Kind> = true;

template <class T>
concept Tuple = is_a<T, std::tuple> || is_a<T, std::pair>;

/// Calls `visit(parts...)` with the parts of a tuple, an aggregate or a described class. Bases come first.
template <class T, class Visit>
[[gnu::always_inline]] constexpr auto with_fields(T& value, const Visit& visit) {
  using Bare = std::remove_const_t<T>;
  if constexpr (Tuple<Bare>) {
    return std::apply(visit, value);
  } else if constexpr (Aggregate<Bare>) {
    return with_aggregate(value, visit);
  } else {
    return [&]<template <class...> class List, class... Base, class... Member>(List<Base...>, List<Member...>) {
      // Only this form of cast reaches a private base.
      return visit((const typename Base::type&)value..., value.*Member::pointer...);
    }(BasesOf<Bare>(), MembersOf<Bare>());
  }
}

struct ListTypes {
  template <class... Each>
  Types<std::remove_cv_t<Each>...> operator()(const Each&...) const {
    return {};
  }
};
template <class T>
using FieldTypes = decltype(with_fields(std::declval<const T&>(), ListTypes()));

template <class T>
struct Address {
  const T* pointer;
};

/// Returns the compiler's text for the address of a field, which ends with the field's name.
template <class T, size_t Index>
constexpr const char* spell_field() {
  constexpr auto address = with_aggregate(uninitialised<T>.value, [](const auto&... fields) {
    const auto* field = std::get<Index>(std::tuple(&fields...));
    return Address<std::remove_cvref_t<decltype(*field)>>{field};
  });
  return spell<address>();
}

}  // namespace vervet::api::detail
