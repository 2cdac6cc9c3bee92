// What a search does when a limit comes at an awkward moment. A hook in the model picks the moment, so nothing is
// timed.
#include <doctest/doctest.h>

#include <thread>

#include "search/diagram.hpp"
#include "search/search.hpp"
#include "support.hpp"

namespace vervet {
namespace {

/// A model that calls `hook` before each expansion.
class Hooked final : public TransitionSystem {
 public:
  Hooked(const TransitionSystem& model, std::function<void()> hook) : model_(model), hook_(std::move(hook)) {}

  const ModelSignature& signature() const override { return model_.signature(); }
  void expand(StateBatch states, Range& steps, Successors& out) const override {
    hook_();
    model_.expand(states, steps, out);
  }
  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override {
    model_.test(predicate, instances, cases, out);
  }
  Fault step_fault(const Word* state, StepId step) const override { return model_.step_fault(state, step); }

 private:
  const TransitionSystem& model_;
  std::function<void()> hook_;
};

constexpr const char* chain = "var x: 0..500\naction on when x < 500 { x += 1 }\ninvariant low: x < 400";

bool is_rebuilding(const Budget& budget) { return budget.progress().activity == std::string("rebuilding a trace"); }

/// Interrupts the search as soon as it starts to rebuild a trace, and returns what it found.
std::vector<Finding> interrupt_while_rebuilding(Strategy strategy, double grace_seconds) {
  const auto model = test_support::compile_text(chain);
  std::atomic<bool> interrupt = false;
  Budget budget({.grace_seconds = grace_seconds, .interrupt = &interrupt});
  const Hooked hooked(*model, [&] {
    if (!is_rebuilding(budget)) return;
    interrupt = true;
    const std::atomic<bool>& awaited = grace_seconds == 0 ? budget.grace_flag() : budget.stop_flag();
    while (!awaited) std::this_thread::yield();
  });
  std::vector<Finding> findings;
  const auto keep = [&](Finding finding) { findings.push_back(std::move(finding)); };
  CHECK(explore(hooked, {.strategy = strategy, .properties = {0}, .on_finding = keep}, budget).cut_short ==
        "interrupted");
  return findings;
}

TEST_CASE("a violation is reported after an interrupt, with its trace if the grace time allows") {
  for (const Strategy strategy : {Strategy::BreadthFirst, Strategy::DepthFirst}) {
    const std::vector<Finding> late = interrupt_while_rebuilding(strategy, 0);
    REQUIRE(late.size() == 1);
    CHECK(late[0].target.kind == Target::Kind::Violation);
    CHECK(!late[0].trace);
    CHECK(late[0].why_no_trace == "interrupted");

    const std::vector<Finding> in_time = interrupt_while_rebuilding(strategy, 1000);
    REQUIRE(in_time.size() == 1);
    CHECK((in_time[0].trace && in_time[0].trace->length() == 400));
  }
}

TEST_CASE("a violation is reported where there is no memory for its trace") {
  const auto model =
      test_support::compile_text("var x: 0..20_000\naction on when x < 20_000 { x += 1 }\ninvariant low: x < 20_000");
  Budget budget;
  const Hooked hooked(*model, [&] {
    if (is_rebuilding(budget)) budget.memory().claim(budget.memory().left());
  });
  std::vector<Finding> findings;
  explore(hooked, {.properties = {0}, .on_finding = [&](Finding found) { findings.push_back(std::move(found)); }},
          budget);
  REQUIRE(findings.size() == 1);
  CHECK(!findings[0].trace);
  CHECK(findings[0].why_no_trace == budget.why_out_of_memory());
}

TEST_CASE("progress counts the stored states, inside a level and in a second search") {
  const auto model = test_support::compile_text(R"(
    var a: 0..4999
    var b: 0..3
    init(x: 0..4999) { a = x }
    action up when b < 3 { b += 1 })");
  Budget budget;
  for (const Strategy strategy : {Strategy::BreadthFirst, Strategy::DepthFirst}) {
    uint32_t stored = 0;
    bool is_true = true;
    const auto compare_count = [&](const Transitions& transitions) {
      for (size_t i = 0; i < transitions.successors.count; ++i) {
        stored = std::max(stored, number_of(transitions.targets[i]) + 1);
      }
      is_true &= budget.progress().states == stored;
      return true;
    };
    explore(*model, {.strategy = strategy, .on_transitions = compare_count}, budget);
    CHECK(is_true);
    CHECK(stored == 20'000);
    CHECK(budget.progress().depth == 3);
  }
  explore(*model, {.threads = 3}, budget);
  CHECK(budget.progress().states == 20'000);
}

TEST_CASE("a visitor of transitions can end the search") {
  const auto model = test_support::compile_text(chain);
  Budget budget;
  const auto until_ten = [](const Transitions& transitions) { return transitions.targets[0] != StateId{9}; };
  const Exploration found = explore(*model, {.on_transitions = until_ten}, budget);
  CHECK(found.states == 10);
  CHECK(!found.is_complete());
  CHECK(!found.hit_limit);
}

TEST_CASE("a diagram's nodes count against the limit on memory") {
  const auto model =
      test_support::compile_text("var wide: array[200] of bool\nvar x: 0..9999\naction on when x < 9999 { x += 1 }");
  const Diagram diagram = diagram_of(*model, nullptr, {100'000, 100'000}, {.max_memory = 1});
  CHECK(diagram.cut_short.value_or("").starts_with("the memory limit"));
  CHECK(diagram.nodes.size() < 100);
}

}  // namespace
}  // namespace vervet
