#include "codegen/compiled_scenarios.hpp"

#include <algorithm>
#include <map>

#include "ir/builder.hpp"
#include "ir/rewrite.hpp"
#include "ir/unpack.hpp"
#include "support/text.hpp"

namespace vervet::codegen {
namespace {

class CompiledScenarios final : public Scenarios {
 public:
  CompiledScenarios(const CompiledModel& original, const std::atomic<bool>* stop) : system_(&original) {
    if (!original.model().assumptions.empty()) {
      const std::shared_ptr<ir::Model> variant = ir::variant_of(original.model());
      ir::drop_assumptions(*variant);
      unbounded_ = compile_variant(variant, original);
      system_ = unbounded_.get();
    }
    const auto runner = std::make_shared<ir::Model>();
    runner->state = model().state;
    runner->assumptions = model().assumptions;
    runner->has_sound_bounds = original.model().has_sound_bounds;
    for (const ir::Scenario& scenario : model().scenarios) {
      headings_.push_back(scenario.heading);
      runner->state_bits = std::max(runner->state_bits, scenario.progress->offset + scenario.progress->type->bits);
      runner->actions.push_back({.effect = scenario.code, .guard = ir::Builder(*runner).boolean(true)});
      for (const ir::Scenario::Stop& assertion : scenario.stops) {
        if (assertion.condition == nullptr) continue;
        predicate_of_[&assertion] = PredicateId(runner->predicates.size());
        runner->predicates.push_back({assertion.condition});
      }
    }
    runner->machine_bits = runner->state_bits;
    runner_ = compile(runner, Optimise::WhenItPays, stop);
  }

  const System& system() const override { return *system_; }
  const std::vector<PropertyHeading>& headings() const override { return headings_; }
  size_t words() const override { return runner_->signature().words(); }

  std::optional<Fault> resume(size_t scenario, Word* position, const Word* result,
                              const std::atomic<bool>& stop) const override {
    if (const ir::Scenario::Stop* last = stop_at(scenario, position); last != nullptr && last->result) {
      const ir::Variable& progress = *model().scenarios[scenario].progress;
      copy_bits(position, progress.offset + progress.type->offsets[*last->result], result, 0,
                progress.type->parts[*last->result]->bits);
    }
    Successors next(runner_->signature(), 1);
    next.stop = &stop;
    Range own = runner_->signature().actions[scenario].steps;
    const StepId step{own.begin};
    runner_->expand({position, 1}, own, next);
    throw_if_set(&stop);
    if (next.count == 0) return runner_->step_fault(position, step);
    std::copy_n(next.state(0), next.words, position);
    return std::nullopt;
  }

  ScenarioRequest request(size_t scenario, const Word* position) const override {
    const ir::Scenario::Stop* stop = stop_at(scenario, position);
    if (stop == nullptr) return {};
    if (stop->condition != nullptr) return {ScenarioRequest::Kind::FalseAssertion, stop->span.location(), stop->text};
    const auto starts = static_cast<uint32_t>(model().starts.size());
    ScenarioRequest request{ScenarioRequest::Kind::Step,
                            stop->span.location(),
                            stop->text,
                            {starts + stop->actions.begin, starts + stop->actions.end}};
    const ir::Variable& progress = *model().scenarios[scenario].progress;
    std::vector<std::string> shown;
    for (const std::optional<size_t>& field : stop->arguments) {
      std::optional<Value>& value = request.arguments.emplace_back();
      if (field)
        value = unpack(*progress.type->parts[*field], position, progress.offset + progress.type->offsets[*field]);
      shown.push_back(value ? to_string(*value) : "_");
    }
    if (!shown.empty()) request.text += "(" + join(shown) + ")";
    if (!stop->waits) return request;
    const int64_t unit = model().actions[stop->actions.begin].traits.duration;
    request.repeats = static_cast<uint64_t>(request.arguments[0].value_or(Value{}).number / unit);
    request.arguments.clear();
    return request;
  }

  std::vector<std::string> explain(size_t scenario, const Word* position) const override {
    return runner_->explain(predicate_of_.at(stop_at(scenario, position)), 0, {.states = position, .count = 1});
  }

 private:
  const ir::Model& model() const { return system_->model(); }

  /// Null at the beginning and at the end.
  const ir::Scenario::Stop* stop_at(size_t index, const Word* position) const {
    const ir::Scenario& scenario = model().scenarios[index];
    const ir::Type& at = *scenario.progress->type->parts[0];
    const uint64_t code = get_bits(position, scenario.progress->offset, at.bits);
    const uint64_t first_stop = at.is(ir::Type::Kind::Optional) ? 2 : 1;
    return code < first_stop ? nullptr : &scenario.stops[code - first_stop];
  }

  const CompiledModel* system_;
  std::unique_ptr<CompiledModel> unbounded_;
  std::unique_ptr<CompiledModel> runner_;
  std::vector<PropertyHeading> headings_;
  std::map<const ir::Scenario::Stop*, PredicateId> predicate_of_;
};

}  // namespace

std::unique_ptr<Scenarios> compile_scenarios(const CompiledModel& system, const std::atomic<bool>* stop) {
  return std::make_unique<CompiledScenarios>(system, stop);
}

}  // namespace vervet::codegen
