#include "testing/value_shrinker.hpp"

#include <algorithm>

#include "testing/simpler_values.hpp"

namespace vervet::testing {
namespace {

int64_t nearest_to_zero(const ValueGenerator& generator) {
  return std::clamp<int64_t>(0, generator.low, generator.high);
}

std::u32string_view letters_of(const ValueGenerator& generator) {
  if (generator.kind == ValueGenerator::Kind::Text) return generator.alphabet;
  return U"abcdefghijklmnopqrstuvwxyz";
}

/// 0, 1, 2, …, or "a", "b", "c", …, as far as the type allows.
std::optional<Value> plain_value(const ValueGenerator& generator, uint64_t index) {
  if (generator.kind == ValueGenerator::Kind::Number) {
    const auto distance = static_cast<int64_t>(index);
    const int64_t first = nearest_to_zero(generator);
    const uint64_t room_above = static_cast<uint64_t>(generator.high) - static_cast<uint64_t>(first);
    return Value::integer(index <= room_above ? first + distance : generator.high - distance);
  }
  const std::u32string_view letters = letters_of(generator);
  std::u32string text(static_cast<size_t>(std::min(std::max<int64_t>(generator.low, 1), generator.high)), letters[0]);
  for (size_t place = text.size(); index > 0; index /= letters.size()) {
    if (place == 0 || letters.size() == 1) return std::nullopt;
    text[--place] = letters[index % letters.size()];
  }
  return Value::string(to_utf8(text));
}

void shrink_value(const ValueGenerator& generator, Value value, const std::function<bool(const Value&)>& still_fails) {
  if (generator.kind == ValueGenerator::Kind::Number) {
    // Each round begins at the last number that passed, which makes this a binary search.
    int64_t passes = nearest_to_zero(generator);
    for (int64_t last = passes; std::exchange(last, value.number) != value.number;) {
      for (const int64_t number : simpler_numbers(value.number, passes)) {
        if (number != passes && still_fails(Value::integer(number))) {
          value.number = number;
          break;
        }
        passes = number;
      }
    }
    return;
  }
  while (true) {
    const auto texts = simpler_texts(value.text, static_cast<size_t>(generator.low), letters_of(generator)[0]);
    const auto found =
        std::ranges::find_if(texts, [&](const std::string& text) { return still_fails(Value::string(text)); });
    if (found == texts.end()) return;
    value.text = *found;
  }
}

}  // namespace

void shrink_values(const ValueGenerator& generator, std::vector<Value> values,
                   const std::function<bool(const std::vector<Value>&)>& still_fails) {
  std::vector<Value> plain;
  for (uint64_t i = 0; i < values.size(); ++i) {
    if (auto value = plain_value(generator, i)) plain.push_back(std::move(*value));
  }
  if (plain.size() == values.size() && (plain == values || still_fails(plain))) return;
  const auto is_unused = [&](const Value& value) { return std::ranges::count(values, value) == 0; };
  for (size_t member = 0; member < values.size(); ++member) {
    const auto try_value = [&](const Value& value) {
      if (!is_unused(value)) return false;
      std::vector<Value> candidate = values;
      candidate[member] = value;
      if (!still_fails(candidate)) return false;
      values = std::move(candidate);
      return true;
    };
    if (std::ranges::count(plain, values[member]) > 0) continue;
    const auto unused = std::ranges::find_if(plain, is_unused);
    if (unused == plain.end() || !try_value(*unused)) shrink_value(generator, values[member], try_value);
  }
}

}  // namespace vervet::testing
