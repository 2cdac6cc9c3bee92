#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <vervet/generators.hpp>

#include "support/alphabet.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "testing/simpler_values.hpp"

namespace vervet::api {

std::vector<int64_t> detail::simpler_numbers(int64_t value, int64_t simplest) {
  return testing::simpler_numbers(value, simplest);
}

uint64_t choose_seed(std::optional<uint64_t> given) {
  if (given) return *given;
  const char* variable = std::getenv("VERVET_SEED");
  const std::string_view written = variable != nullptr ? variable : "";
  if (written.empty()) return fresh_seed();
  if (const std::optional<uint64_t> seed = parse_whole_number(written)) return *seed;
  throw Misuse(fmt::format("VERVET_SEED must be a whole number from 0, not '{}'", printable(written)));
}

Dice::Dice(uint64_t seed) : random_(std::make_unique<Random>(seed, "library")) {}
Dice::~Dice() = default;
uint64_t Dice::below(uint64_t limit) { return random_->below(limit); }
int64_t Dice::number(int64_t low, int64_t high) { return random_->number(low, high); }

Text::Text(std::u32string alphabet, size_t shortest, size_t longest, const std::source_location& where)
    : alphabet_(std::move(alphabet)), shortest_(shortest), longest_(longest) {
  constexpr size_t limit = 10'000'000;
  if (longest < shortest) throw Misuse(where, "this range of lengths is empty");
  if (longest > limit) throw Misuse(where, fmt::format("a text has at most {} characters", with_commas(limit)));
}

std::string Text::operator()(Dice& dice) const {
  const auto shortest = static_cast<int64_t>(shortest_);
  const auto longest = static_cast<int64_t>(longest_);
  return alphabet_.empty() ? dice.random_->unicode(shortest, longest)
                           : dice.random_->text(alphabet_, shortest, longest);
}

std::string Text::nearest(const std::string& value) const {
  std::u32string characters = characters_of(value);
  characters.resize(std::clamp(characters.size(), shortest_, longest_), simplest());
  for (char32_t& character : characters) {
    if (!alphabet_.empty() && alphabet_.find(character) == std::u32string::npos) character = simplest();
  }
  return testing::to_utf8(characters);
}

std::vector<std::string> Text::simpler(const std::string& value) const {
  return testing::simpler_texts(value, shortest_, simplest());
}

Text text(std::string_view alphabet, size_t shortest, size_t longest, const std::source_location& where) {
  std::u32string characters;
  try {
    characters = expand_alphabet(alphabet);
  } catch (const std::invalid_argument& error) {
    throw Misuse(where, error.what());
  }
  return {std::move(characters), shortest, longest, where};
}

Text unicode(size_t shortest, size_t longest, const std::source_location& where) {
  return {{}, shortest, longest, where};
}

}  // namespace vervet::api
