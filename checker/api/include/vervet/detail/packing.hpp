// Turns a value into the words that the engines store. One of a fixed size is packed field by field, which drops
// padding. Any other is kept whole in an InternTable, and its id there is one word.
#pragma once

#include <memory>
#include <vervet/detail/identity.hpp>
#include <vervet/detail/showing.hpp>

namespace vervet::api::detail {

using Word = uint64_t;

inline constexpr size_t not_fixed = size_t{1} << 40;

template <class T>
constexpr size_t count_bits() {
  constexpr Shape shape = shape_of<T>;
  constexpr auto sum = []<class... Part>(Types<Part...>) {
    return std::min(not_fixed, (count_bits<Part>() + ... + size_t{0}));
  };
  if constexpr (!std::is_trivially_destructible_v<T>) {
    return not_fixed;
  } else if constexpr (std::is_same_v<T, bool>) {
    return 1;
  } else if constexpr (shape == Shape::Number || shape == Shape::Plain || (shape == Shape::Float && sizeof(T) <= 8)) {
    return 8 * sizeof(T);
  } else if constexpr (shape == Shape::Bits) {
    return T().size();
  } else if constexpr (shape == Shape::Array) {
    return std::min(not_fixed, sizeof(T) / sizeof(ElementOf<T>) * sum(parts_of<T>()));
  } else if constexpr (shape == Shape::Optional) {
    return 1 + sum(parts_of<T>());
  } else if constexpr (shape == Shape::Fields && std::is_copy_assignable_v<T> && (Tuple<T> || Addressable<T>)) {
    return sum(parts_of<T>());
  } else {
    return not_fixed;
  }
}

template <class T>
inline constexpr size_t bits_of = count_bits<T>();
template <class T>
concept Packed = bits_of<T> < not_fixed;
template <class T>
inline constexpr size_t words_of = Packed<T> ? std::max<size_t>(1, (bits_of<T> + 63) / 64) : 1;

/// Appends the bits of values to `words`. Once its functions are inlined, each position is a constant.
struct Packer {
  [[gnu::always_inline]] void bits(Word field, size_t width) {
    words[at / 64] |= field << (at % 64);
    if ((at % 64) + width > 64) words[(at / 64) + 1] |= field >> (64 - (at % 64));
    at += width;
  }

  /// Packs eight bytes at a time, and keeps `Width` bits of each: 8, or 1 for a bool.
  template <size_t Size, size_t Width = 8>
  [[gnu::always_inline]] void bytes(const void* from) {
#pragma GCC unroll 8
    for (size_t done = 0; done < Size; done += 8) {
      const size_t count = std::min<size_t>(8, Size - done);
      Word field = 0;
      std::memcpy(&field, static_cast<const char*>(from) + done, count);
      bits(Width == 1 ? (field * 0x0102040810204080) >> 56 : field, count * Width);
    }
  }

  template <class T>
  [[gnu::always_inline]] void operator()(const T& value) {
    constexpr Shape shape = shape_of<T>;
    if constexpr (bits_of<T> == 0) {
      return;
    } else if constexpr (std::is_same_v<T, bool>) {
      bits(value ? 1 : 0, 1);
    } else if constexpr (shape == Shape::Number || shape == Shape::Float) {
      bytes<sizeof(T)>(&value);
    } else if constexpr (shape == Shape::Plain) {
      bytes<sizeof(T)>(bytes_without_padding(value).data());
    } else if constexpr (shape == Shape::Bits) {
      for (size_t done = 0; done < value.size(); done += 64) {
        bits(((value >> done) & T(~0ULL)).to_ullong(), std::min<size_t>(64, value.size() - done));
      }
    } else if constexpr (shape == Shape::Optional) {
      const size_t end = at + bits_of<T>;
      bits(value ? 1 : 0, 1);
      if (value) (*this)(*value);
      at = end;
    } else if constexpr (shape == Shape::Fields) {
      with_fields(value, [this](const auto&... fields) __attribute__((always_inline)) { ((*this)(fields), ...); });
    } else if constexpr (shape_of<ElementOf<T>> == Shape::Number) {
      bytes<sizeof(T), std::min<size_t>(8, bits_of<ElementOf<T>>)>(&value);
    } else {
#pragma GCC unroll 16
      for (size_t i = 0; i < sizeof(T) / sizeof(ElementOf<T>); ++i) (*this)(value[i]);
    }
  }

  Word* words;
  size_t at = 0;
};

/// The inverse of Packer. The storage that it fills must be all zeros.
struct Unpacker {
  [[gnu::always_inline]] Word bits(size_t width) {
    Word field = words[at / 64] >> (at % 64);
    if ((at % 64) + width > 64) field |= words[(at / 64) + 1] << (64 - (at % 64));
    at += width;
    return width == 64 ? field : field & ((Word{1} << width) - 1);
  }

  template <size_t Size, size_t Width = 8>
  [[gnu::always_inline]] void bytes(const void* to) {
    constexpr Word ones = 0x0101010101010101;
#pragma GCC unroll 8
    for (size_t done = 0; done < Size; done += 8) {
      const size_t count = std::min<size_t>(8, Size - done);
      Word field = bits(count * Width);
      // Each byte picks its own bit, and the sum carries that to the byte's top.
      if constexpr (Width == 1) field = ((((field * ones) & 0x8040201008040201) + (0x7F * ones)) >> 7) & ones;
      std::memcpy(static_cast<char*>(const_cast<void*>(to)) + done, &field, count);
    }
  }

  template <class T>
  [[gnu::always_inline]] void operator()(const T& place) {
    constexpr Shape shape = shape_of<T>;
    T& value = const_cast<T&>(place);
    if constexpr (bits_of<T> == 0) {
      return;
    } else if constexpr (std::is_same_v<T, bool>) {
      value = bits(1) != 0;
    } else if constexpr (shape == Shape::Number || shape == Shape::Float || shape == Shape::Plain) {
      bytes<sizeof(T)>(std::addressof(value));
    } else if constexpr (shape == Shape::Bits) {
      for (size_t done = 0; done < value.size(); done += 64) {
        value |= T(bits(std::min<size_t>(64, value.size() - done))) << done;
      }
    } else if constexpr (shape == Shape::Optional) {
      const bool is_there = bits(1) != 0;
      Uninitialised<typename T::value_type> held;
      fill(held.value);
      std::construct_at(&value);
      if (is_there) value.emplace(held.value);
    } else if constexpr (shape == Shape::Fields) {
      with_fields(place, [this](const auto&... fields) __attribute__((always_inline)) { ((*this)(fields), ...); });
    } else if constexpr (shape_of<ElementOf<T>> == Shape::Number) {
      bytes<sizeof(T), std::min<size_t>(8, bits_of<ElementOf<T>>)>(&value);
    } else {
#pragma GCC unroll 16
      for (size_t i = 0; i < sizeof(T) / sizeof(ElementOf<T>); ++i) (*this)(value[i]);
    }
  }

  template <class T>
  [[gnu::always_inline]] void fill(T& storage) {
    std::memset(static_cast<void*>(std::addressof(storage)), 0, sizeof(T));
    (*this)(storage);
  }

  const Word* words;
  size_t at = 0;
};

/// What the compiled library needs to hold values of a user's type.
struct Type {
  size_t size = 0;
  size_t alignment = 0;
  uint64_t bits = 64;
  void (*show)(const void* value, Value& out) = nullptr;
  bool shows_internals = false;
  bool has_loose_identity = false;
  /// Only a packed type has this.
  void (*unpack)(const Word* words, size_t count, size_t stride, void* out) = nullptr;
  // Only an interned type has these.
  bool (*same)(const void* a, const void* b) = nullptr;
  void (*copy)(const void* from, void* to) = nullptr;
  void (*destroy)(void* value) = nullptr;

  bool is_packed() const { return unpack != nullptr; }
};

template <class T>
constexpr Type make_type() {
  Type type{sizeof(T), alignof(T)};
  type.show = [](const void* value, Value& out) { show(*static_cast<const T*>(value), out); };
  type.shows_internals = shows_internals<T>;
  type.has_loose_identity = !Packed<T> && has_loose_identity<T>;
  if constexpr (Packed<T>) {
    type.bits = bits_of<T>;
    type.unpack = [](const Word* words, size_t count, size_t stride, void* out) {
      for (size_t i = 0; i < count; ++i) Unpacker{words + (i * stride)}.fill(static_cast<T*>(out)[i]);
    };
  } else {
    type.same = [](const void* a, const void* b) { return same(*static_cast<const T*>(a), *static_cast<const T*>(b)); };
    type.copy = [](const void* from, void* to) { ::new (to) T(*static_cast<const T*>(from)); };
    type.destroy = [](void* value) { std::destroy_at(static_cast<T*>(value)); };
  }
  return type;
}
template <class T>
inline constexpr Type type_of = make_type<T>();

class InternTable;
Word intern(InternTable& table, const Type& type, const void* value, uint64_t hash);

template <class T>
[[gnu::always_inline]] inline std::array<Word, words_of<T>> pack(const T& value, InternTable& table) {
  std::array<Word, words_of<T>> words{};
  if constexpr (Packed<T>) {
    Packer{words.data()}(value);
  } else {
    words[0] = intern(table, type_of<T>, std::addressof(value), hash_of(value));
  }
  return words;
}

}  // namespace vervet::api::detail
