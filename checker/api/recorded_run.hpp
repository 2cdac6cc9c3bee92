// One run of the command monkey, dressed as a System that has that run alone, so that the reports of `vervet test`
// can show it. A state is a position in the run.
#pragma once

#include "testing/system_under_test.hpp"

namespace vervet::api::detail {

class RecordedRun final : public System {
 public:
  /// The first is the start. `state` is a record.
  void add(std::string name, std::vector<Value> arguments, Value state) {
    std::vector<Parameter> parameters;
    for (Value& argument : arguments) {
      parameters.push_back({.name = "arg" + std::to_string(parameters.size() + 1),
                            .size = 1,
                            .value = [value = std::move(argument)](uint32_t) { return value; }});
    }
    moves_.push_back({moves_.empty() ? Request::Kind::Start : Request::Kind::Step, StepId{signature_.steps.end}});
    signature_.add_action({.name = std::move(name), .parameters = std::move(parameters)}, states_.empty());
    states_.push_back(std::move(state));
  }
  const Requests& requests() const { return moves_; }

  const ModelSignature& signature() const override { return signature_; }
  void expand(StateBatch, Range& steps, Successors& out) const override {
    out.count = 1;
    out.origins[0] = {0, StepId{steps.begin}};
    out.states[0] = steps.begin++;
  }
  Value show_state(const Word* state) const override { return states_[*state]; }

  // It has no predicates, errors or results.
  void test(PredicateId, Range, const PredicateBatch&, Truth*) const override {}
  Fault step_fault(const Word*, StepId) const override { return {}; }
  Fault predicate_fault(PredicateId, uint32_t, const PredicateBatch&) const override { return {}; }
  std::vector<std::string> explain(PredicateId, uint32_t, const PredicateBatch&) const override { return {}; }
  Value show_result(StepId, const Word*) const override { return {}; }

 private:
  ModelSignature signature_{.state_bits = 32, .machine_bits = 32};
  Requests moves_;
  std::vector<Value> states_;
};

}  // namespace vervet::api::detail
