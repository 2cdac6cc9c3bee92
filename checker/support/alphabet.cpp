#include "support/alphabet.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/text.hpp"

namespace vervet {

std::u32string expand_alphabet(std::string_view text) {
  const std::u32string written = characters_of(text);
  if (written.find(invalid_character) != std::u32string::npos)
    throw std::invalid_argument("this alphabet is not UTF-8");
  std::u32string alphabet;
  for (size_t i = 0; i < written.size(); ++i) {
    const char32_t first = written[i];
    if (i + 2 < written.size() && written[i + 1] == '-') i += 2;
    if (written[i] < first) throw std::invalid_argument("a range of characters here runs backwards");
    for (char32_t c = first; c <= written[i]; ++c) {
      if (c < 0xD800 || c > 0xDFFF) alphabet += c;
    }
  }
  std::ranges::sort(alphabet);
  alphabet.erase(std::unique(alphabet.begin(), alphabet.end()), alphabet.end());
  if (alphabet.empty()) throw std::invalid_argument("this alphabet is empty");
  return alphabet;
}

}  // namespace vervet
