// Finds the padding of a class whose members are private, and whether its other bytes are its value.
// Standard C++ cannot, and each compiler has its own way.
#pragma once

#include <array>
#include <cstring>
#include <vervet/detail/fields.hpp>

namespace vervet::api::detail {

template <class T>
using Bytes = std::array<unsigned char, sizeof(T)>;

template <class T>
struct Zeros {
  unsigned char bytes[sizeof(T)];
};
template <class T>
concept CastsFromBytes = requires { typename std::bool_constant<((void)__builtin_bit_cast(T, Zeros<T>{}), true)>; };

// The bytes of a class are not its value if it holds a pointer, or a union such as an optional, whose unused bytes keep
// old data. Compilers refuse a constant bit cast for exactly those, at any depth. Clang can be asked about every class,
// and GCC about those with a constexpr constructor.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wzero-length-array"
template <class T>
struct WithEmptyArray {
  char filler;
  T none[0];
};
#pragma clang diagnostic pop
template <class T>
concept IsItsBytes = std::is_trivially_copyable_v<T> && CastsFromBytes<WithEmptyArray<T>>;
#else
template <class T>
concept IsItsBytes = std::is_trivially_copyable_v<T> && (!__is_literal_type(T) || CastsFromBytes<T>);
#endif

#ifdef __clang__
[[noreturn]] void refuse_bit_fields(std::string_view type);

/// Clang describes a class by calling a function like printf for each member. This one only notes where they lie.
struct MemberMarker {
  template <class T>
  void mark(const T& part) const {
    if constexpr (std::is_array_v<T>) {
      for (const auto& element : part) mark(element);
    } else if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
      __builtin_dump_struct(&part, *this);
    } else if (const auto offset = reinterpret_cast<uintptr_t>(&part) - object; offset < size) {
      std::memset(mask + offset, 0xFF, sizeof(decltype(part)));
    } else if constexpr (requires { mark(*part), sizeof *part; }) {
      // What printf cannot print is passed by its address.
      if (reinterpret_cast<uintptr_t>(part) - object < size) mark(*part);
    }
  }
  template <class... Parts>
  void operator()(std::string_view format, const Parts&... parts) const {
    if (format.find(" : %zu") != std::string_view::npos) refuse_bit_fields(type);
    (mark(parts), ...);
  }

  std::string_view type;
  uintptr_t object;
  size_t size;
  unsigned char* mask;
};
#endif

/// Returns a mask that has a bit set for each bit of T that is not padding.
template <class T>
[[gnu::always_inline]] inline Bytes<T> value_bits() {
  Bytes<T> mask;
  mask.fill(0xFF);
  if constexpr (!std::has_unique_object_representations_v<T>) {
    Uninitialised<T> room;
#ifdef __clang__
    static const Bytes<T> marked = [&] {
      Bytes<T> found{};
      std::memset(static_cast<void*>(&room), 0, sizeof room);
      MemberMarker{spell_type<T>(), reinterpret_cast<uintptr_t>(&room), sizeof room, found.data()}.mark(room.value);
      return found;
    }();
    mask = marked;
#else
    std::memcpy(static_cast<void*>(&room), &mask, sizeof mask);
    __builtin_clear_padding(&room.value);
    std::memcpy(&mask, static_cast<void*>(&room), sizeof mask);
#endif
  }
  return mask;
}

template <class T>
[[gnu::always_inline]] inline Bytes<T> bytes_without_padding(const T& value) {
  Bytes<T> bytes;
  std::memcpy(&bytes, static_cast<const void*>(&value), sizeof bytes);
  const Bytes<T> mask = value_bits<T>();
  for (size_t i = 0; i < sizeof bytes; ++i) bytes[i] &= mask[i];
  return bytes;
}

}  // namespace vervet::api::detail
