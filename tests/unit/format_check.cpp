#include "format_check.hpp"

#include <fmt/core.h>

#include "frontend/vet/format/format.hpp"
#include "frontend/vet/load.hpp"
#include "frontend/vet/resolve/sources.hpp"

namespace vervet::test_support {
namespace {

using namespace vet;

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

/// The formatter may trim a comment's lines, and gives them the line ends of the file.
std::string without_line_end_spaces(std::string_view comment) {
  std::string text;
  const auto trim = [&] { text.erase(text.find_last_not_of(" \t\r") + 1); };
  for (const char c : comment) {
    if (c == '\n') trim();
    text += c;
  }
  trim();
  return text;
}

std::vector<std::string> comments_of(const std::string& text) {
  const SourceFile file("", text);
  ErrorLog errors;
  std::vector<std::string> comments;
  for (const Token& token : parse_file(file, errors).tokens) {
    if (token.kind == Token::Kind::Comment) comments.push_back(without_line_end_spaces(token.text()));
  }
  return comments;
}

}  // namespace

FormatCheck check_formatting(const std::string& path, const std::string& text) {
  std::string once;
  if (!ErrorLog().attempt([&] { once = formatted(path, text); })) return {};
  const std::string listing = listing_of(path, text);
  FormatCheck check{.has_ir = !listing.empty(), .failure = {}};
  if (formatted(path, once) != once) check.failure = "formatting again changes the text";
  if (comments_of(once) != comments_of(text)) check.failure = "formatting changes the comments";
  // A text that is no model may become one, as when a space leaves a dotted name.
  if (check.has_ir && once != text && listing_of(path, once) != listing) check.failure = "formatting changes the IR";
  return check;
}

}  // namespace vervet::test_support
