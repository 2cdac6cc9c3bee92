// The first two passes over .vet text, as a formatter or an editor calls them: with no disk and no evaluator.
#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "frontend/vet/resolve/resolve.hpp"

namespace vervet::vet {
namespace {

class TextsInMemory : public SourceProvider {
 public:
  explicit TextsInMemory(std::map<std::string, std::string> texts) : texts_(std::move(texts)) {}

  std::string identity(const std::string& path) const override { return path; }
  std::string read(const std::string& path, const Span& imported_at) const override {
    if (!texts_.contains(path)) throw InputError(imported_at, "cannot read " + path);
    return texts_.at(path);
  }

 private:
  std::map<std::string, std::string> texts_;
};

Resolution resolve_text(const std::string& text, const std::string& imported = "") {
  return resolve({.paths = {"main.vet"}}, TextsInMemory({{"main.vet", text}, {"other.vet", imported}}));
}

std::vector<std::string> texts_of_models(std::initializer_list<const char*> folders) {
  std::vector<std::filesystem::path> paths;
  for (const char* folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(std::string(VERVET_SOURCE_DIR) + folder)) {
      if (entry.path().extension() == ".vet") paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  std::vector<std::string> texts;
  texts.reserve(paths.size());
  for (const auto& path : paths) texts.push_back(read_file(path));
  return texts;
}

/// Drops, doubles or replaces one token. A declared name is spared, since its uses would then be real errors.
std::string mutilated(const std::string& text, std::mt19937& random) {
  static const std::vector<std::string> strays{"(", ")", "{", "}", "[", ",", ":", "=", "$", "\"", "/*", "if", "var"};
  const SourceFile file("main.vet", text);
  ErrorLog errors;
  const SyntaxTree tree = parse_file(file, errors);
  std::vector<Span> spans;
  tree.for_each_token(tree.root, [&](const Token& token, const Syntax& owner) {
    const bool is_declared = std::holds_alternative<Declaration>(owner.kind) || owner.is(Part::Member);
    if (!token.is_trivia() && !(is_declared && token.text() == owner.name())) spans.push_back(token.span);
  });
  if (spans.empty()) return text;
  const Span victim = spans[random() % spans.size()];
  const std::string doubled = std::string(victim.text()) + " " + std::string(victim.text());
  const std::vector<std::string> replacements{" ", doubled, " " + strays[random() % strays.size()] + " "};
  return std::string(file.text()).replace(victim.begin, victim.end - victim.begin, replacements[random() % 3]);
}

std::string printed(const SyntaxTree& tree) {
  std::string text;
  tree.for_each_token(tree.root, [&](const Token& token, const Syntax&) { text += token.text(); });
  return text;
}

/// The symbol at the `occurrence`th place, from 0, where `needle` starts in the main file.
const Symbol* symbol_at(const Resolution& resolution, std::string_view needle, int occurrence = 0) {
  const SourceFile& file = resolution.model->sources.front();
  size_t offset = file.text().find(needle);
  for (; occurrence > 0; --occurrence) offset = file.text().find(needle, offset + 1);
  REQUIRE(offset != std::string_view::npos);
  const Symbol* symbol = resolution.symbols.at(&file, static_cast<uint32_t>(offset));
  REQUIRE_MESSAGE(symbol != nullptr, needle);
  return symbol;
}

TEST_CASE("a syntax tree prints back to its source, however that is broken") {
  std::mt19937 random(1);
  for (std::string text : texts_of_models({"/models", "/specs", "/tests/models"})) {
    for (int round = 0; round < 4; ++round) {
      const SourceFile file("main.vet", text);
      ErrorLog errors;
      REQUIRE(printed(parse_file(file, errors)) == file.text());
      text = mutilated(text, random);
    }
  }
}

TEST_CASE("a syntax tree outlasts more errors than are reported") {
  std::string text;
  for (int line = 0; line < 50; ++line) text += "var $ ? ) // lost\n";
  const SourceFile file("main.vet", text);
  ErrorLog errors;
  CHECK(printed(parse_file(file, errors)) == text);
  CHECK(errors.is_full());
}

TEST_CASE("a syntax tree keeps comments, parentheses and the complete parts of a broken declaration") {
  const SourceFile file("main.vet", "const A = (1 /* one */) + 2\naction go(n: 0..1) when n > { }\nvar x: bool");
  ErrorLog errors;
  const SyntaxTree tree = parse_file(file, errors);
  REQUIRE(tree.root.children.size() == 3);
  const Syntax& sum = tree.root.children[0].value();
  CHECK(sum.children[0].is(Expression::Parenthesised));
  CHECK(sum.left().span.text() == "1");
  tree.for_each_token(tree.root, [&](const Token& token, const Syntax& owner) {
    if (token.kind == Token::Kind::Comment) CHECK(owner.is(Expression::Parenthesised));
  });
  const Syntax& action = tree.root.children[1];
  CHECK(action.broken);
  CHECK(action.is(Declaration::Action, "go"));
  CHECK(action.parameters().span.text() == "(n: 0..1)");
  CHECK_FALSE(tree.root.children[2].broken);
}

TEST_CASE("a syntax error in a right model causes no error in another declaration") {
  std::mt19937 random(2);
  size_t tried = 0;
  for (const std::string& text : texts_of_models({"/models"})) {
    if (resolve_text(text).errors.failed()) continue;
    for (int round = 0; round < 25; ++round) {
      const std::string broken = mutilated(text, random);
      const SourceFile file("main.vet", broken);
      ErrorLog syntax_errors;
      parse_file(file, syntax_errors);
      if (!syntax_errors.failed()) continue;
      ++tried;
      const std::vector<Diagnostic> all = resolve_text(broken).errors.diagnostics();
      CHECK_MESSAGE(all.size() == syntax_errors.diagnostics().size(), all.front().source_line, ": ",
                    all.back().message);
    }
  }
  CHECK(tried > 100);
}

TEST_CASE("each use of a name leads to its declaration and its type") {
  const Resolution resolution = resolve_text(R"(import "other.vet"
    record Job { state: Phase }
    var jobs: array[SIZE] of Job
    def is_idle(i: int) = jobs[i].state == Idle
    action start(n: 0..SIZE-1) when is_idle(n) { jobs[n] = Job(state: Phase.Busy) }
    step started on start(k) or start(k): not is_idle(k)
    ltl all_start: all(eventually(taken(start(j))) for j in 0..SIZE-1))",
                                             "/// How many jobs.\nconst SIZE = 2\nenum Phase { Idle, Busy }");
  REQUIRE_FALSE(resolution.errors.failed());
  const Symbol* size = symbol_at(resolution, "SIZE");
  CHECK(size->name().location().file == "other.vet");
  CHECK(size->declaration->text == "How many jobs.");
  CHECK(to_string(*symbol_at(resolution, "jobs[i]")->type) == "array[2] of Job");
  CHECK(to_string(*symbol_at(resolution, "j)")->type) == "0..1");
  CHECK(symbol_at(resolution, "Idle")->kind == Symbol::Kind::Member);
  const std::map<std::string_view, size_t> uses{{"SIZE", 4},    {"Phase", 3},  {"state", 3}, {"Job ", 3}, {"jobs", 3},
                                                {"is_idle", 3}, {"start(", 4}, {"n: ", 3},   {"k)", 3},   {"Busy", 2}};
  for (const auto& [needle, count] : uses) {
    INFO(std::string(needle));
    CHECK(resolution.symbols.uses_of(*symbol_at(resolution, needle)).size() == count);
  }
}

TEST_CASE("the uses after an error are still found") {
  const Resolution resolution = resolve_text(R"(var total: 0..9
    action add(step: 0..1) { total = nonsense + step + sum(i + total for i in 0..step) }
    action half_written(amount: 0..1) { let rest = total - amount; total = rest +)");
  CHECK(resolution.errors.diagnostics().size() == 2);
  CHECK(resolution.symbols.uses_of(*symbol_at(resolution, "total")).size() == 5);
  CHECK(resolution.symbols.uses_of(*symbol_at(resolution, "step")).size() == 3);
  CHECK(symbol_at(resolution, "i + ") == symbol_at(resolution, "i in"));
  CHECK(symbol_at(resolution, "amount", 1) == symbol_at(resolution, "amount"));
  CHECK(symbol_at(resolution, "rest", 1) == symbol_at(resolution, "rest"));
}

TEST_CASE("without an evaluator, a constant that does not fold causes no false error") {
  const Resolution resolution = resolve_text(R"(const TOP = sum(i for i in 0..3)
    var x: 0..TOP
    action up when x < TOP { x += 1 }
    invariant wrong: 1)");
  REQUIRE(resolution.errors.diagnostics().size() == 1);
  CHECK(resolution.errors.diagnostics()[0].where.line == 4);
  CHECK(resolution.symbols.uses_of(*symbol_at(resolution, "TOP")).size() == 3);
}

TEST_CASE("an import that cannot be read causes no unknown names") {
  const Resolution resolution = resolve_text("import \"missing.vet\"\nstep s on go(n): x == n\ninvariant wrong: 1");
  REQUIRE(resolution.errors.diagnostics().size() == 2);
  CHECK(resolution.errors.diagnostics()[1].where.line == 3);
}

}  // namespace
}  // namespace vervet::vet
