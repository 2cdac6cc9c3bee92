// Random symmetric models against the unreduced search. A reduction that is unsound shows in the count of orbits long
// before it shows in a verdict.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "frontend/murphi/load.hpp"
#include "random_program.hpp"
#include "reduction/symmetry/reduction.hpp"
#include "support.hpp"
#include "verify/check/check.hpp"

namespace vervet {
namespace {

std::vector<std::string> outcomes(const CheckResult& result, bool with_steps) {
  std::vector<std::string> lines = result.never_enabled;
  for (const PropertyResult& property : result.properties) {
    const Trace* trace = trace_of(property.verdict);
    std::string line = fmt::format("{} {}", property.heading.name, to_string(result_of(property.verdict)));
    if (trace != nullptr) line += fmt::format(" after {}", trace->length());
    for (size_t i = 0; with_steps && trace != nullptr && i <= trace->length(); ++i)
      line += fmt::format(" {}", number_of(trace->step(i)));
    lines.push_back(line);
  }
  return lines;
}

size_t count_orbits(const System& system, const Symmetry& symmetry) {
  Budget budget;
  const Exploration all = explore(system, {}, budget);
  const auto canonicaliser = symmetry.canonicaliser(nullptr);
  std::set<std::vector<Word>> forms;
  std::vector<Word> state(system.signature().words());
  for (uint32_t id = 0; id < all.states; ++id) {
    all.store->load(StateId{id}, state.data());
    canonicaliser->canonicalise(state.data(), 1);
    forms.insert(state);
  }
  return forms.size();
}

struct Tally {
  int reduced = 0;
  int refused = 0;
};

void compare_with_the_full_search(const codegen::CompiledModel& system, Tally& tally) {
  const CheckResult full = check(system, {.limits = {.max_states = 20'000}});
  if (full.cut_short) return;
  int warnings = 0;
  const auto symmetry = symmetry::symmetry_of(system, [&](const Diagnostic&) { ++warnings; });
  const CheckResult reduced = check(system, {.symmetry = symmetry.get()});
  ++(warnings == 0 ? tally.reduced : tally.refused);
  CHECK(outcomes(reduced, false) == outcomes(full, false));
  CHECK(reduced.states == (reduced.symmetry ? count_orbits(system, *symmetry) : full.states));
  if (reduced.states < 1000) return;
  CHECK(outcomes(check(system, {.threads = 3, .symmetry = symmetry.get()}), true) == outcomes(reduced, true));
  CHECK(check(system, {.strategy = Strategy::DepthFirst, .symmetry = symmetry.get()}).states == reduced.states);
}

/// VERVET_ROUNDS asks for a longer run.
int rounds() {
  const char* asked = std::getenv("VERVET_ROUNDS");  // NOLINT(concurrency-mt-unsafe): no thread is running
  return asked != nullptr ? std::stoi(asked) : 150;
}

TEST_CASE("random symmetric models agree with the full search") {
  for (const bool is_murphi : {false, true}) {
    Tally tally;
    for (int seed = 0; seed < rounds(); ++seed) {
      const auto generate =
          is_murphi ? test_support::random_symmetric_murphi_model : test_support::random_symmetric_vet_model;
      const std::string text = generate(static_cast<uint64_t>(seed));
      CAPTURE(text);
      const test_support::TemporaryFile file(".m", text);
      const auto system = is_murphi
                              ? codegen::compile(murphi::load({.paths = {file.path()}, .evaluator = codegen::evaluate}))
                              : test_support::compile_text(text);
      compare_with_the_full_search(*system, tally);
    }
    CHECK(tally.reduced > rounds() / 5);
    CHECK(tally.refused > rounds() / 10);
  }
}

TEST_CASE("the audit obeys the limits") {
  const auto system = test_support::compile_text(R"(
    type P = symmetric(2)
    var owner: P
    var count: 0..999_999
    init(p: P, n: 0..999_999) { owner = p; count = n }
    reachable owns(p: P): owner == p
  )");
  std::string warning;
  const auto symmetry = symmetry::symmetry_of(*system, [&](const Diagnostic& found) { warning = found.message; });
  const std::vector<size_t> properties{0};
  const std::atomic<bool> interrupt = true;
  Budget stopped({.interrupt = &interrupt});
  CHECK(!symmetry->prepare(properties, stopped));
  CHECK(warning.empty());

  Budget small;
  small.memory().claim(small.memory().left() - (size_t{1} << 20));
  CHECK(!symmetry->prepare(properties, small));
  CHECK(warning.ends_with("the initial states do not fit in memory"));
}

}  // namespace
}  // namespace vervet
