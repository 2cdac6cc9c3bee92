// Generated code, unoptimised and optimised, against the interpreter. VERVET_PROGRAMS=N tries more programs.
#include <doctest/doctest.h>

#include <cstdlib>
#include <set>
#include <utility>

#include "evaluator.hpp"
#include "random_program.hpp"
#include "support.hpp"

using namespace vervet;
using namespace vervet::test_support;

namespace {

using State = std::vector<Word>;

struct Outcome {
  enum Kind : uint8_t { Disabled, Failed, Taken } kind = Disabled;
  std::vector<Datum> state;
  Datum result;

  bool operator==(const Outcome&) const = default;
};

class Comparison {
 public:
  explicit Comparison(const codegen::NativeSystem& system)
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
  std::vector<Datum> data_of(const Word* state) const {
    std::vector<Datum> data;
    for (const Value& value : system_.show_state(state).items)
      data.push_back(datum_of(*model_.state[data.size()]->type, value));
    return data;
  }

  Variables variables_of(const State& state) const {
    Variables variables;
    for (const Datum& datum : data_of(state.data())) variables.emplace(model_.state[variables.size()], datum);
    return variables;
  }

  const ir::Action& action_of(StepId step) const {
    const size_t index = signature_.action_index(step);
    return index == 0 ? model_.starts[0] : model_.actions[index - 1];
  }

  Outcome interpret(const State& state, StepId step) const {
    const ir::Function& effect = *action_of(step).effect;
    const ActionInfo& action = signature_.action_of(step);
    Variables variables = variables_of(state);
    const auto ranks = argument_ranks(action.parameters, number_of(step) - action.steps.begin);
    for (size_t i = 0; i < ranks.size(); ++i)
      variables[effect.parameters[i]] = all_values(*effect.parameters[i]->type)[ranks[i]];
    try {
      if (evaluate(*action_of(step).guard, variables).number == 0) return {};
      Outcome outcome{.kind = Outcome::Taken, .result = run_body(effect, variables)};
      for (const ir::Variable* variable : model_.state) outcome.state.push_back(variables[variable]);
      return outcome;
    } catch (const ModelError&) {
      return {Outcome::Failed};
    }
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
      for (size_t i = 0; i < out.count; ++i, ++taken_) {
        const auto [source, step] = out.origins[i];
        const ir::Type* type = action_of(step).effect->result;
        const Outcome& outcome = outcomes[{source, step}] = {
            Outcome::Taken, data_of(out.state(i)),
            type != nullptr ? datum_of(*type, system_.show_result(step, out.result(i))) : Datum{}};
        note_state({out.state(i), out.state(i) + signature_.words()}, outcome.state);
      }
    }
    for (uint32_t source = 0; source < batch.size(); ++source) {
      for (uint32_t step = steps.begin; step < steps.end; ++step) {
        INFO(signature_.show(StepId{step}), " in ", to_string(system_.show_state(batch[source].data())));
        const Outcome expected = interpret(batch[source], StepId{step});
        REQUIRE(outcomes[{source, StepId{step}}].kind == expected.kind);
        REQUIRE((outcomes[{source, StepId{step}}] == expected));
      }
    }
  }

  /// Equal values must have equal bits, or a search would count one state twice.
  void note_state(const State& state, const std::vector<Datum>& data) {
    if (!seen_.insert(state).second) return;
    REQUIRE(std::ranges::count(seen_data_, data) == 0);
    seen_data_.push_back(data);
    fresh_.push_back(state);
  }

  void compare_predicates(const std::vector<State>& batch) const {
    std::vector<Truth> truths(batch.size());
    for (uint32_t predicate = 0; predicate < model_.predicates.size(); ++predicate) {
      system_.test(PredicateId{predicate}, {0, 1}, {pack(batch).data(), static_cast<uint32_t>(batch.size())},
                   truths.data());
      for (size_t i = 0; i < batch.size(); ++i) {
        INFO(model_.predicates[predicate].function->name, " in ", to_string(system_.show_state(batch[i].data())));
        Variables variables = variables_of(batch[i]);
        Truth expected = Truth::Error;
        try {
          expected =
              run_body(*model_.predicates[predicate].function, variables).number != 0 ? Truth::True : Truth::False;
        } catch (const ModelError&) {
          REQUIRE(signature_.predicates[predicate].can_fail);
        }
        REQUIRE(truths[i] == expected);
      }
    }
  }

  const codegen::NativeSystem& system_;
  const ir::Model& model_;
  const ModelSignature& signature_;
  std::set<State> seen_;
  std::vector<std::vector<Datum>> seen_data_;
  std::vector<State> fresh_;
  size_t taken_ = 0;
};

}  // namespace

TEST_CASE("generated code does what the interpreter does") {
  const char* asked = std::getenv("VERVET_PROGRAMS");
  const uint64_t programs = asked != nullptr ? std::stoull(asked) : 120;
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
