// Generated code, unoptimised and optimised, against the interpreter. VERVET_PROGRAMS=N tries more programs.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "evaluator.hpp"
#include "random_program.hpp"
#include "support.hpp"

using namespace vervet;
using namespace vervet::test_support;

namespace {

using State = PackedState;

class Comparison {
 public:
  explicit Comparison(const codegen::CompiledModel& system)
      : system_(system), model_(system.model()), signature_(system.signature()) {}

  /// Compares every step and predicate in the first few states, and returns how many steps were taken.
  size_t run() {
    compare_steps({State(signature_.words())}, signature_.starts);
    for (int level = 0; level < 3 && !fresh_.empty(); ++level) {
      constexpr size_t most_states = 6;
      std::vector<State> batch = std::exchange(fresh_, {});
      batch.resize(std::min(batch.size(), most_states));
      compare_steps(batch, signature_.steps);
      compare_predicates(batch);
    }
    return taken_;
  }

 private:
  const ir::Action& action_of(StepId step) const {
    const size_t index = signature_.action_index(step);
    return index == 0 ? model_.starts[0] : model_.actions[index - 1];
  }

  static std::vector<Word> pack(const std::vector<State>& batch) {
    std::vector<Word> words;
    for (const State& state : batch) words.insert(words.end(), state.begin(), state.end());
    return words;
  }

  void compare_steps(const std::vector<State>& batch, Range steps) {
    std::map<std::pair<uint32_t, StepId>, Outcome> outcomes;
    Successors out(signature_, 64);
    for (Range rest = steps; !rest.empty();) {
      system_.expand({pack(batch).data(), static_cast<uint32_t>(batch.size())}, rest, out);
      for (const TransitionSource& fault : out.faults) outcomes[{fault.source, fault.step}] = {Outcome::Failed};
      for (const Cut& cut : out.cuts) outcomes[{cut.origin.source, cut.origin.step}] = {Outcome::Cut};
      for (size_t i = 0; i < out.count; ++i, ++taken_) {
        const auto [source, step] = out.origins[i];
        const ir::Type* type = action_of(step).effect->result;
        const State state(out.state(i), out.state(i) + signature_.words());
        const Datum result = type != nullptr ? datum_of(*type, system_.show_result(step, out.result(i))) : Datum{};
        outcomes[{source, step}] = {Outcome::Taken, state, result};
        // Equal values must have equal bits, or a search would count one state twice.
        REQUIRE(state == canonical_form(model_, state));
        REQUIRE((state == batch[source] || out.moved[source] != 0 || steps.begin == signature_.starts.begin));
        if (seen_.insert(state).second) fresh_.push_back(state);
      }
    }
    for (uint32_t source = 0; source < batch.size(); ++source) {
      for (uint32_t step = steps.begin; step < steps.end; step += signature_.action_of(StepId{step}).outcomes) {
        const ActionInfo& action = signature_.action_of(StepId{step});
        const uint32_t list = (step - action.steps.begin) / action.outcomes;
        INFO(action.name, " with argument list ", list, " in ", to_string(system_.show_state(batch[source].data())));
        std::vector<Outcome> found;
        const auto end = outcomes.lower_bound({source, StepId{step + action.outcomes}});
        for (auto next = outcomes.lower_bound({source, StepId{step}}); next != end; ++next)
          found.push_back(next->second);
        compare_outcomes(found, interpret(model_, action_of(StepId{step}), list, batch[source]));
      }
    }
  }

  static void compare_outcomes(std::vector<Outcome> found, std::vector<Outcome> expected) {
    // An error before the first pick may be reported for several choices.
    if (expected.size() == 1 && expected[0].kind == Outcome::Failed)
      found.erase(std::unique(found.begin(), found.end()), found.end());
    std::erase_if(expected,
                  [](const Outcome& one) { return one.kind == Outcome::Disabled || one.kind == Outcome::Discarded; });
    REQUIRE(found.size() == expected.size());
    for (size_t i = 0; i < found.size(); ++i) {
      REQUIRE(found[i].kind == expected[i].kind);
      REQUIRE((found[i] == expected[i]));
    }
  }

  void compare_predicates(const std::vector<State>& batch) const {
    std::vector<Truth> truths(batch.size());
    for (uint32_t predicate = 0; predicate < model_.predicates.size(); ++predicate) {
      const ir::Function& function = *model_.predicates[predicate].function;
      system_.test(PredicateId{predicate}, {0, 1}, {pack(batch).data(), static_cast<uint32_t>(batch.size())},
                   truths.data());
      for (size_t i = 0; i < batch.size(); ++i) {
        INFO(function.name, " in ", to_string(system_.show_state(batch[i].data())));
        const Outcome expected = interpret(model_, function, batch[i]);
        if (expected.kind == Outcome::Failed) {
          REQUIRE(signature_.predicates[predicate].can_fail);
          REQUIRE(truths[i] == Truth::Error);
        } else {
          REQUIRE(truths[i] == (expected.result.number != 0 ? Truth::True : Truth::False));
        }
      }
    }
  }

  const codegen::CompiledModel& system_;
  const ir::Model& model_;
  const ModelSignature& signature_;
  std::set<State> seen_;
  std::vector<State> fresh_;
  size_t taken_ = 0;
};

}  // namespace

TEST_CASE("generated code does what the interpreter does") {
  const char* asked = std::getenv("VERVET_PROGRAMS");
  const uint64_t programs = asked != nullptr ? std::stoull(asked) : affordable(120);
  size_t taken = 0;
  for (uint64_t seed = 0; seed < programs; ++seed) {
    const std::string text = random_program(seed);
    INFO("seed ", seed, "\n", text);
    std::shared_ptr<ir::Model> model;
    try {
      model = load_text(text);
    } catch (const InputError& error) {
      const Diagnostic& first = error.diagnostics().at(0);
      FAIL_CHECK(first.where.line, ":", first.where.column, ": ", first.message);
      continue;
    }
    for (const auto optimise : {codegen::Optimise::Never, codegen::Optimise::AtOnce})
      taken += Comparison(*codegen::compile(model, optimise)).run();
  }
  CHECK(taken > 50 * programs);
}

TEST_CASE("an interrupt stops the compiler, and the evaluation of a constant") {
  const std::atomic<bool> interrupt = true;
  const std::shared_ptr<ir::Model> model = load_text("def total() = sum(i for i in 0..9)\naction a { }");
  CHECK_THROWS_AS(codegen::compile(model, codegen::Optimise::AtOnce, &interrupt), Stopped);
  CHECK_THROWS_AS(codegen::evaluator_within({.interrupt = &interrupt})(*model->observables[0]), Stopped);
  CHECK(codegen::evaluator_within({})(*model->observables[0]) == std::vector<Word>{45});
}

TEST_CASE("a call of expand tries few steps where each may run long") {
  const auto system = compile_text(R"(
    var x: 0..1
    action slow(n: 0..999_999) when count(i + x == n for i in 0..1999) > 1 { x = 1 }
  )");
  const State state(1);
  Range steps = system->signature().steps;
  Successors out(system->signature(), 1'000'000);
  system->expand({state.data(), 1}, steps, out);
  CHECK(steps.size() > 950'000);
}
