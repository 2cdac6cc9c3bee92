// All that a search does on several threads, for the thread sanitizer to watch: the store's growth, the graph,
// the change to optimised code, rebuilding traces, symmetry and the limits.
#include <doctest/doctest.h>

#include "../unit/support.hpp"
#include "reduction/symmetry/reduction.hpp"
#include "verify/check/check.hpp"

using namespace vervet;

namespace {

constexpr const char* counters = R"(
  type Id = symmetric(6)
  var n: array[Id] of 0..7
  action up(i: Id) { n[i] = (n[i] + 1) % 8 }
  invariant low: sum(n[i] for i in Id) < 40
  step small on up(i): n[i] < 7 or any(n[j] < 3 for j in Id)
  ltl rests: eventually(all(n[i] == 1 for i in Id)))";

std::vector<size_t> trace_lengths(const CheckResult& result) {
  std::vector<size_t> lengths;
  for (const PropertyResult& property : result.properties) {
    if (const Trace* trace = trace_of(property.verdict)) lengths.push_back(trace->length());
  }
  return lengths;
}

}  // namespace

TEST_CASE("a whole check") {
  const CheckResult result =
      check(*test_support::compile_text(counters, codegen::Optimise::WhenItPays), {.threads = 4});
  CHECK(result.states == 262'144);
  CHECK(trace_lengths(result) == std::vector<size_t>{40, 22, 0});
}

TEST_CASE("a limit on states") {
  const CheckResult result = check(*test_support::compile_text(counters),
                                   {.threads = 4, .limits = {.max_states = 50'001, .timeout_seconds = 1000}});
  CHECK(result.states == 50'001);
}

TEST_CASE("symmetry") {
  const auto system = test_support::compile_text(R"(
    type Id = symmetric(6)
    var n: array[Id] of 0..15
    action up(i: Id) { n[i] = (n[i] + 1) % 16 })");
  const auto symmetry = symmetry::symmetry_of(*system, [](const Diagnostic&) {});
  CheckOptions options{.threads = 4};
  options.symmetry = symmetry.get();
  CHECK(check(*system, options).states == 54'264);
}

TEST_CASE("liveness") {
  const auto system = test_support::compile_text(R"(
    var n: array[0..5] of 0..6
    action up(i: 0..5) when n[i] < 6 { n[i] = n[i] + 1 }
    action again when all(n[i] == 6 for i in 0..5) { for i in 0..5 { n[i] = 0 } }
    fair _
    ltl starts_again: always(eventually(n[0] == 0))
    ltl answers: always(n[1] == 2 implies eventually(n[2] == 6))
    ltl keeps_pace: always(eventually(n[0] == 1 and n[1] == 2))
    ltl settles: eventually(always(n[3] > 0)))");
  const CheckResult result = check(*system, {.threads = 4});
  CHECK(result.states == 117'649);
  for (const PropertyResult& property : result.properties) {
    const bool is_false = property.heading.name == "keeps_pace" || property.heading.name == "settles";
    CHECK(result_of(property.verdict) == (is_false ? Result::Violated : Result::Holds));
  }
  CHECK(trace_lengths(result) == trace_lengths(check(*system, {.threads = 1})));
}
