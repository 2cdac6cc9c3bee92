// The formatter on every model of the project, as it is written and with its layout scrambled.
#include "frontend/vet/format/format.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <random>

#include "frontend/vet/load.hpp"
#include "frontend/vet/resolve/sources.hpp"

namespace vervet::vet {
namespace {

/// The disk, with other text in one file.
class Replaced : public SourceProvider {
 public:
  Replaced(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {}
  std::string read(const std::string& path, const Span& imported_at) const override {
    return path == path_ ? text_ : SourceProvider::read(path, imported_at);
  }

 private:
  std::string path_;
  std::string text_;
};

/// Stands in for compiling a constant, which would take most of this test's time. Both sides get the same value.
std::vector<Word> first_value(const ir::Function& constant) {
  return std::vector<Word>(words_for(constant.result->bits) + 1);
}

void add_code(const ir::Node& code, std::string& listing) {
  for_each_node(code, [&](const ir::Node& node) {
    listing += fmt::format("({} {} {} {} {}", static_cast<int>(node.op), node.args.size(), node.number,
                           node.type != nullptr ? to_string(*node.type) : "",
                           node.variable != nullptr ? node.variable->type->bits : 0);
    if (node.variable != nullptr && node.variable->storage == ir::Variable::Storage::State)
      listing += node.variable->name;
    for (const Word word : node.packed) listing += fmt::format(" {}", word);
  });
}

/// The IR without its places and quotations, or nothing if the model has an error.
std::string listing_of(const std::string& path, const std::string& text) {
  std::string listing;
  try {
    const auto model = load_from({.paths = {path}, .evaluator = first_value}, Replaced(path, text));
    for (const ir::Variable* variable : model->state) listing += variable->name + to_string(*variable->type);
    for (const ir::Function& function : model->functions) {
      if (function.body != nullptr) add_code(*function.body, listing);
    }
    for (const ir::Action& action : model->actions) {
      listing += action.effect->name + action.description;
      add_code(*action.guard, listing);
    }
    for (const ir::Property& property : model->properties)
      listing += property.heading.name + property.heading.description;
    return listing + std::to_string(model->fairness.size());
  } catch (const InputError&) {
    return "";
  }
}

std::vector<std::string> comments_of(const std::string& text) {
  const SourceFile file("", text);
  ErrorLog errors;
  std::vector<std::string> comments;
  for (const Token& token : parse_file(file, errors).tokens) {
    if (token.kind == Token::Kind::Comment)
      comments.emplace_back(token.text().substr(0, token.text().find_last_not_of(" \t") + 1));
  }
  return comments;
}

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

TEST_CASE("formatting keeps the IR and every comment, and changes nothing the second time") {
  std::vector<std::string> paths;
  for (const char* folder : {"/models", "/specs", "/docs", "/tests"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(std::string(VERVET_SOURCE_DIR) + folder)) {
      if (entry.path().extension() == ".vet") paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  std::mt19937 random(1);
  size_t compared = 0;
  for (const std::string& path : paths) {
    const std::string original = read_file(path);
    for (const std::string& text :
         {original, scrambled(original, 3, false, random), scrambled(original, 40, true, random)}) {
      std::string once;
      if (!ErrorLog().attempt([&] { once = formatted(path, text); })) continue;
      INFO(path, "\n", text);
      CHECK(formatted(path, once) == once);
      CHECK(comments_of(once) == comments_of(text));
      const std::string listing = listing_of(path, text);
      if (listing.empty()) continue;
      CHECK((listing_of(path, once) == listing));
      ++compared;
    }
  }
  CHECK(compared > paths.size());
}

}  // namespace
}  // namespace vervet::vet
