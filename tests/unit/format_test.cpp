// The formatter on every model of the project: as it is written, with its layout scrambled, and with its tokens
// mutated.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <random>

#include "format_check.hpp"
#include "frontend/vet/syntax/tree.hpp"
#include "support.hpp"

namespace vervet::vet {
namespace {

/// Puts a space, a line break or a comment after about one in `rarity` of the tokens.
std::string scrambled(const std::string& text, unsigned rarity, bool joins_lines, std::mt19937& random) {
  constexpr std::array gaps{" ", "\n", "\n\n\n", "\t", " /* a */ ", "/* b\n */", " // c \n", "\n// d\n\n", "\n/* e */"};
  const SourceFile file("", text);
  ErrorLog errors;
  std::string result;
  bool after_comment = false;
  for (const Token& token : parse_file(file, errors).tokens) {
    result += token.kind == Token::Kind::Space && joins_lines && !after_comment ? " " : token.text();
    after_comment = token.kind == Token::Kind::Comment;
    if (!after_comment && token.text() != "/" && random() % rarity == 0) result += gaps[random() % gaps.size()];
  }
  return result;
}

/// Drops, repeats, swaps or replaces a few tokens. A replacement is of the same kind, so that much still parses.
std::string with_mutated_tokens(const std::string& text, test_support::Dice& dice) {
  const SourceFile file("", text);
  ErrorLog errors;
  std::vector<Token> tokens = parse_file(file, errors).tokens;
  const auto anywhere = [&] { return tokens.begin() + dice.below(static_cast<int>(tokens.size())); };
  for (int left = dice.between(1, 2); left > 0 && tokens.size() > 1; --left) {
    const auto place = anywhere();
    const auto other = std::ranges::find(anywhere(), tokens.end(), place->kind, &Token::kind);
    const int mutation = dice.below(4);
    if (mutation == 0)
      tokens.erase(place);
    else if (mutation == 1)
      tokens.insert(place, Token(*anywhere()));
    else if (other != tokens.end() && mutation == 2)
      std::iter_swap(place, other);
    else if (other != tokens.end())
      *place = *other;
  }
  std::string result;
  for (const Token& token : tokens) result += token.text();
  return result;
}

std::vector<std::string> all_vet_files() {
  std::vector<std::string> paths;
  for (const char* folder : {"/models", "/specs", "/docs", "/tests"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(std::string(VERVET_SOURCE_DIR) + folder)) {
      if (entry.path().extension() == ".vet") paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

/// Returns whether there was an IR to compare.
bool expect_faithful_formatting(const std::string& path, const std::string& text) {
  INFO(path, "\n", text);
  const test_support::FormatCheck check = test_support::check_formatting(path, text);
  CHECK(check.failure == "");
  return check.has_ir;
}

TEST_CASE("formatting keeps the IR and every comment, and changes nothing the second time") {
  std::vector<std::string> paths = all_vet_files();
  std::mt19937 random(1);
  std::ranges::shuffle(paths, random);
  paths.resize(test_support::affordable(paths.size()));
  size_t compared = 0;
  for (const std::string& path : paths) {
    const std::string original = read_file(path);
    for (const std::string& text :
         {original, scrambled(original, 3, false, random), scrambled(original, 40, true, random)})
      compared += expect_faithful_formatting(path, text) ? 1U : 0U;
  }
  CHECK(compared > paths.size());
}

TEST_CASE("formatting does the same for mutated models") {
  const std::vector<std::string> paths = all_vet_files();
  const uint64_t seeds = test_support::affordable(2000);
  uint64_t compared = 0;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    test_support::Dice dice(seed);
    const std::string path = dice.pick(paths);
    compared += expect_faithful_formatting(path, with_mutated_tokens(read_file(path), dice)) ? 1U : 0U;
  }
  CHECK(compared > seeds / 10);
}

}  // namespace
}  // namespace vervet::vet
