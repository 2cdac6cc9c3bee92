#include <doctest/doctest.h>

#include <map>
#include <set>
#include <stdexcept>

#include "support/random.hpp"
#include "support/text.hpp"
#include "system/concrete_values.hpp"

using namespace vervet;

TEST_CASE("a seed gives the same stream for ever") {
  Random random(7, "purpose");
  CHECK(random.bits() == 16927961282752641014ULL);
  CHECK(random.below(1000) == 724);
  CHECK(random.between(-50, 50) == 12);
  CHECK(random.text(U"abc", 6, 6) == "acbaca");
  int64_t sum = 0;
  for (int i = 0; i < 1000; ++i) sum += random.number(-1'000'000, 1'000'000);
  CHECK(sum == 6909390);
}

TEST_CASE("numbers stay in their range, and favour its edges") {
  Random random(1);
  std::map<int64_t, int> seen;
  for (int i = 0; i < 2000; ++i) ++seen[random.number(-5, INT32_MAX)];
  CHECK(seen.begin()->first == -5);
  CHECK(seen.rbegin()->first == INT32_MAX);
  for (const int64_t edge : {-5, -4, 0, INT32_MAX - 1, INT32_MAX}) CHECK(seen[edge] > 20);
  CHECK(seen.size() > 900);
  std::set<int64_t> widest;
  for (int i = 0; i < 200; ++i) widest.insert(random.number(INT64_MIN, INT64_MAX));
  CHECK((widest.contains(INT64_MIN) && widest.contains(INT64_MAX)));
  CHECK_THROWS_AS(random.number(1, 0), std::invalid_argument);
}

TEST_CASE("Unicode text is valid, of the length asked for, and from many scripts") {
  Random random(1);
  std::set<char32_t> pages;
  for (int i = 0; i < 500; ++i) {
    const std::string text = random.unicode(1, 20);
    CHECK((!text.empty() && count_characters(text) <= 20));
    for (std::string_view rest = text; !rest.empty();) {
      const char32_t character = take_character(rest);
      REQUIRE((character >= ' ' && character <= 0x10FFFF));
      pages.insert(character >> 7);
    }
  }
  for (const char32_t sample : {U'a', U'\u0301', U'ж', U'ก', U'\U0001F600'}) CHECK(pages.contains(sample >> 7));
}

TEST_CASE("a type's values all differ, even where there are only just enough") {
  const SymmetricType symmetric_type{"Word", 15, ValueGenerator{ValueGenerator::Kind::Text, 0, 3, U"ab"}};
  const ConcreteValues drawn(3);
  std::set<std::string> texts;
  for (const Value& value : drawn.of(symmetric_type)) texts.insert(value.text);
  CHECK(texts.size() == 15);
}
