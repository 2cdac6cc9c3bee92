// LTL and CTL on random models, against the definitions.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tiny_model.hpp"
#include "verify/check/check.hpp"

using namespace vervet;
using namespace vervet::test_support;

namespace {

using Position = TinyModel::Position;
using Positions = std::vector<Position>;

constexpr size_t longest_run_tried = 5;
constexpr int formulas_per_model = 6;

/// Calls `visit` with every run of up to that many steps. The last position has stopped.
template <class Visit>
void for_each_run(const TinyModel& model, Positions run, const Visit& visit) {
  visit(run);
  for (int action = 0; action < model.actions && run.size() <= longest_run_tried; ++action) {
    if (model.target(run.back().state, action) < 0) continue;
    Positions longer = run;
    longer.back().action = action;
    longer.push_back({model.target(run.back().state, action), -1});
    for_each_run(model, longer, visit);
  }
}

/// Calls `visit(positions, loop)` with each fair way for the run to go on for ever as it is.
template <class Visit>
void for_each_fair_lasso(const TinyModel& model, const Positions& run, const Visit& visit) {
  for (size_t loop = 0; loop < run.size(); ++loop) {
    const auto positions = std::span(run).first(loop + 1 == run.size() ? run.size() : run.size() - 1);
    if (run[loop].state == run.back().state && model.is_fair(positions.subspan(loop))) visit(positions, loop);
  }
}

Positions positions_of(const System& system, const Trace& trace) {
  Positions run;
  for (size_t i = 0; i <= trace.length(); ++i) {
    const int action =
        i < trace.length() ? static_cast<int>(system.signature().action_index(trace.step(i + 1))) - 1 : -1;
    run.push_back({static_cast<int>(system.show_state(trace.state(i)).items[0].number), action});
  }
  return run;
}

/// An endless counterexample is fair and breaks the formula. A finite one breaks it however it goes on.
void check_counterexample(const TinyModel& model, const TinyFormula& formula, const System& system,
                          const Trace& trace) {
  const Positions run = positions_of(system, trace);
  bool loop_is_fair = false;
  const auto must_break = [&](std::span<const Position> positions, size_t loop) {
    if (trace.loop() && loop != trace.loop()) return;
    loop_is_fair = true;
    CHECK_FALSE(formula.on_lasso(model, positions, loop)[0]);
  };
  if (trace.loop()) {
    for_each_fair_lasso(model, run, must_break);
    CHECK(loop_is_fair);
  } else {
    for_each_run(model, run, [&](const Positions& longer) { for_each_fair_lasso(model, longer, must_break); });
  }
}

/// A vacuous formula is true as well.
Result truth_of(const PropertyResult& result) {
  return result_of(result.verdict) == Result::Vacuous ? Result::Holds : result_of(result.verdict);
}

struct Case {
  Case(uint64_t seed, bool is_ltl) : dice(seed), model(dice), text(model.text()) {
    for (int i = 0; i < formulas_per_model; ++i) {
      formulas.push_back(TinyFormula::random(dice, model, is_ltl, dice.between(1, 4)));
      formulas.push_back({"not", {}, {formulas.back()}});
    }
    for (size_t i = 0; i < formulas.size(); ++i)
      text += fmt::format("{} p{}: {}\n", is_ltl ? "ltl" : "ctl", i, formulas[i].text());
    system = compile_text(text);
  }

  /// In the order of the formulas.
  std::vector<PropertyResult> decide(Limits limits = {}) const {
    std::vector<PropertyResult> results = check(*system, {.deadlock = false, .limits = std::move(limits)}).properties;
    std::erase_if(results, [](const PropertyResult& result) {
      return result.heading.kind == PropertyKind::Errors || result.heading.kind == PropertyKind::Action;
    });
    return results;
  }

  Dice dice;
  TinyModel model;
  std::string text;
  std::vector<TinyFormula> formulas;
  std::unique_ptr<System> system;
};

}  // namespace

TEST_CASE("LTL verdicts and counterexamples agree with trying every short run") {
  size_t holding = 0;
  size_t endless = 0;
  for (uint64_t seed = 0; seed < affordable(400); ++seed) {
    const Case random(seed, true);
    const TinyModel& model = random.model;
    const auto results = random.decide();
    for (size_t i = 0; i < results.size(); ++i) {
      const TinyFormula& formula = random.formulas[i];
      INFO("seed ", seed, ", p", i, "\n", random.text);
      const Trace* trace = trace_of(results[i].verdict);
      REQUIRE(truth_of(results[i]) == (trace != nullptr ? Result::Violated : Result::Holds));
      CHECK((trace != nullptr || trace_of(results[i ^ 1].verdict) != nullptr));
      if (trace != nullptr) check_counterexample(model, formula, *random.system, *trace);
      holding += trace == nullptr ? 1U : 0U;
      endless += trace != nullptr && trace->loop() ? 1U : 0U;

      const auto start_decides = [&](int start) { return formula.is_shown(model, Positions{{start, -1}}, 0, true); };
      if (std::ranges::all_of(model.starts, start_decides)) CHECK(result_of(results[i].verdict) == Result::Vacuous);

      bool is_refuted = false;
      size_t shortest_refutation = SIZE_MAX;
      for (const int start : model.starts) {
        for_each_run(model, {{start, -1}}, [&](const Positions& run) {
          if (formula.is_shown(model, run, 0, false))
            shortest_refutation = std::min(shortest_refutation, run.size() - 1);
          if (trace != nullptr) return;
          for_each_fair_lasso(model, run, [&](auto positions, size_t loop) {
            is_refuted |= !formula.on_lasso(model, positions, loop)[0];
          });
        });
      }
      CHECK_FALSE(is_refuted);
      if (shortest_refutation != SIZE_MAX)
        CHECK((trace != nullptr && !trace->loop() && trace->length() <= shortest_refutation));
    }
  }
  CHECK(holding > affordable(1000));
  CHECK(endless > affordable(500));
}

TEST_CASE("CTL verdicts agree with the fixed points, and endless counterexamples are fair") {
  for (uint64_t seed = 0; seed < affordable(300); ++seed) {
    const Case random(seed, false);
    const auto results = random.decide();
    for (size_t i = 0; i < results.size(); ++i) {
      INFO("seed ", seed, ", p", i, "\n", random.text);
      const std::set<int> satisfying = random.formulas[i].states_where(random.model);
      CHECK(truth_of(results[i]) ==
            (std::ranges::includes(satisfying, random.model.starts) ? Result::Holds : Result::Violated));
      const Trace* trace = trace_of(results[i].verdict);
      if (trace == nullptr) continue;
      const Positions run = positions_of(*random.system, *trace);
      CHECK_FALSE(satisfying.contains(run[0].state));
      bool loop_is_fair = !trace->loop();
      for_each_fair_lasso(random.model, run, [&](auto, size_t loop) { loop_is_fair |= loop == trace->loop(); });
      CHECK(loop_is_fair);
    }
  }
}

TEST_CASE("after a limit a counterexample is real, and nothing holds") {
  size_t found_early = 0;
  for (uint64_t seed = 0; seed < affordable(200); ++seed) {
    const bool is_ltl = seed % 2 == 0;
    const Case random(seed, is_ltl);
    const uint64_t limit = 1 + (seed % 3);
    if (check(*random.system, {.only = {"errors"}}).states <= limit) continue;
    const auto whole = random.decide();
    CHECK(check(*random.system, nullptr, {}).result() == check(*random.system, {}).result());
    const auto results = random.decide({.max_states = limit});
    for (size_t i = 0; i < results.size(); ++i) {
      INFO("seed ", seed, ", p", i, "\n", random.text);
      if (result_of(results[i].verdict) == Result::Incomplete) continue;
      ++found_early;
      REQUIRE(result_of(results[i].verdict) == Result::Violated);
      CHECK(result_of(whole[i].verdict) == Result::Violated);
      if (is_ltl) check_counterexample(random.model, random.formulas[i], *random.system, *trace_of(results[i].verdict));
    }
  }
  CHECK(found_early > affordable(100));
}
