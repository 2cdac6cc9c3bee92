// A value unpacked for people and reports. Searches never make these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace vervet {

/// What the values of a symmetric type look like in a test.
struct ValueGenerator {
  enum class Kind : uint8_t { Number, Text, Unicode };
  Kind kind = Kind::Number;
  /// The range of the numbers, or of a text's length in characters.
  int64_t low = 0;
  int64_t high = 0;
  std::u32string alphabet;
};

/// A type whose values are interchangeable.
struct SymmetricType {
  std::string name;
  uint32_t size = 0;
  std::optional<ValueGenerator> generator;
  /// Whether the program under test invents the values.
  bool is_opaque = false;
};

/// Its pointers lead into the System that made it.
struct Value {
  enum class Kind : uint8_t { None, Bool, Integer, Name, Text, Symmetric, List, Array, Set, Record, Variant };

  Kind kind = Kind::None;
  /// Also the index of a symmetric value, and of an array's first element.
  int64_t number = 0;
  /// Also the name of a record's type, the model's own word for None, and "bool" for an array that bool indexes.
  std::string text;
  std::vector<Value> items;
  /// The fields of a record, or the names that index an array. A Variant is a member of an enum that has a payload: its
  /// one key is the member's name, and its one item is the record of the fields.
  const std::vector<std::string>* keys = nullptr;
  /// The type of a symmetric value, or of an array's index.
  const SymmetricType* symmetric_type = nullptr;
  /// Whether this is a clock that has stopped counting, and so stands for any greater number too.
  bool is_saturated = false;

  static Value boolean(bool truth) { return {.kind = Kind::Bool, .number = truth ? 1 : 0}; }
  static Value integer(int64_t number) { return {.kind = Kind::Integer, .number = number}; }
  static Value name(std::string name) { return {.kind = Kind::Name, .text = std::move(name)}; }
  static Value string(std::string text) { return {.kind = Kind::Text, .text = std::move(text)}; }

  bool operator==(const Value& other) const {
    return kind == other.kind && number == other.number && (kind == Kind::None || text == other.text) &&
           items == other.items;
  }
};

/// "Node#2".
std::string member_of(const SymmetricType& symmetric_type, int64_t index);
/// The value as a model would write it.
std::string to_string(const Value& value);
/// "name = value" for each field of a record.
std::vector<std::string> list_fields(const Value& record);
/// "name = value" for each part in which two records differ, as in "queue[2].size = 1".
std::vector<std::string> list_changes(const Value& before, const Value& after);

}  // namespace vervet
