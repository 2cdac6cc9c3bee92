#include "testing/process/simplify.hpp"

#include <algorithm>
#include <numeric>

#include "support/text.hpp"
#include "testing/remove_stretches.hpp"

namespace vervet::testing::process {
namespace {

Value text_of(const std::u32string& characters) {
  std::string text;
  for (const char32_t character : characters) append_character(text, character);
  return Value::string(std::move(text));
}

class Simplifier {
 public:
  Simplifier(ConcreteValues& drawn, const SymmetricType& symmetric_type, const std::function<bool()>& still_fails)
      : drawn_(drawn),
        family_(symmetric_type),
        look_(*symmetric_type.generator),
        letters_(look_.kind == ValueGenerator::Kind::Text ? look_.alphabet : U"abcdefghijklmnopqrstuvwxyz"),
        still_fails_(still_fails),
        values_(drawn.of(symmetric_type)) {}

  void run() {
    std::vector<Value> plain;
    for (uint64_t i = 0; i < family_.size; ++i) {
      if (auto value = plain_value(i)) plain.push_back(std::move(*value));
    }
    if (plain.size() == family_.size && (plain == values_ || try_values(plain))) return;
    for (size_t member = 0; member < values_.size(); ++member) {
      if (std::ranges::count(plain, values_[member]) > 0) continue;
      const auto unused = std::ranges::find_if(plain, [&](const Value& value) { return !is_taken(value); });
      if (unused != plain.end() && try_value(member, *unused)) continue;
      if (look_.kind == ValueGenerator::Kind::Number) {
        lower_number(member);
      } else {
        shorten_text(member);
      }
    }
  }

 private:
  int64_t nearest_to_zero() const { return std::clamp<int64_t>(0, look_.low, look_.high); }

  /// 0, 1, 2, …, or "a", "b", "c", …, as far as the type allows.
  std::optional<Value> plain_value(uint64_t index) const {
    if (look_.kind == ValueGenerator::Kind::Number) {
      const auto distance = static_cast<int64_t>(index);
      const uint64_t room_above = static_cast<uint64_t>(look_.high) - static_cast<uint64_t>(nearest_to_zero());
      return Value::integer(index <= room_above ? nearest_to_zero() + distance : look_.high - distance);
    }
    std::u32string text(static_cast<size_t>(std::min(std::max<int64_t>(look_.low, 1), look_.high)), letters_[0]);
    for (size_t place = text.size(); index > 0; index /= letters_.size()) {
      if (place == 0 || letters_.size() == 1) return std::nullopt;
      text[--place] = letters_[index % letters_.size()];
    }
    return text_of(text);
  }

  void lower_number(size_t member) {
    for (int64_t passes = nearest_to_zero();;) {
      const int64_t middle = std::midpoint(passes, values_[member].number);
      if (middle == passes) return;
      if (!try_value(member, Value::integer(middle))) passes = middle;
    }
  }

  void shorten_text(size_t member) {
    const auto text = [&] { return characters_of(values_[member].text); };
    remove_stretches([&] { return text().size(); },
                     [&](size_t begin, size_t end) {
                       const std::u32string shorter = text().erase(begin, end - begin);
                       return std::ssize(shorter) >= look_.low && try_value(member, text_of(shorter));
                     });
    for (size_t i = 0; i < text().size(); ++i) try_value(member, text_of(text().replace(i, 1, 1, letters_[0])));
  }

  bool is_taken(const Value& value) const { return std::ranges::count(values_, value) > 0; }

  bool try_value(size_t member, const Value& value) {
    std::vector<Value> values = values_;
    values[member] = value;
    return !is_taken(value) && try_values(values);
  }

  bool try_values(const std::vector<Value>& values) {
    struct Restore {
      Simplifier& owner;
      ~Restore() { owner.drawn_.replace(owner.family_, owner.values_); }
    } const restore{*this};
    drawn_.replace(family_, values);
    if (!still_fails_()) return false;
    values_ = values;
    return true;
  }

  ConcreteValues& drawn_;
  const SymmetricType& family_;
  const ValueGenerator& look_;
  std::u32string letters_;
  const std::function<bool()>& still_fails_;
  /// The last that failed.
  std::vector<Value> values_;
};

}  // namespace

void simplify(ConcreteValues& drawn, const SymmetricType& symmetric_type, const std::function<bool()>& still_fails) {
  Simplifier(drawn, symmetric_type, still_fails).run();
}

}  // namespace vervet::testing::process
