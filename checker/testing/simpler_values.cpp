#include "testing/simpler_values.hpp"

#include <algorithm>
#include <numeric>

#include "support/text.hpp"

namespace vervet::testing {

std::vector<int64_t> simpler_numbers(int64_t value, int64_t simplest) {
  std::vector<int64_t> candidates;
  for (int64_t number = simplest; number != value; number = std::midpoint(value, number)) candidates.push_back(number);
  return candidates;
}

std::vector<std::string> simpler_texts(const std::string& text, size_t shortest, char32_t simplest) {
  // Finer cuts than these wait until the text is shorter.
  constexpr size_t most_pieces = 64;
  const std::u32string characters = characters_of(text);
  const size_t size = characters.size();
  std::vector<std::string> candidates;
  for (const bool overwrites : {false, true}) {
    for (size_t width = overwrites ? size : size - std::min(size, shortest); width > 0; width /= 2) {
      for (size_t begin = 0; begin < size; begin += std::max(width, size / most_pieces)) {
        std::u32string candidate = characters;
        candidate.replace(std::min(begin, size - width), width, overwrites ? width : 0, simplest);
        if (candidate != characters) candidates.push_back(to_utf8(candidate));
      }
    }
  }
  return candidates;
}

std::string to_utf8(std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) append_character(text, character);
  return text;
}

}  // namespace vervet::testing
