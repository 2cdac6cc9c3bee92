#include "codegen/compiled_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "codegen/argument_solver.hpp"
#include "codegen/compiled_scenarios.hpp"
#include "codegen/guard_solver.hpp"
#include "codegen/kernel_set.hpp"
#include "codegen/refinement_mapping.hpp"
#include "ir/analysis/required_bits.hpp"
#include "ir/choices.hpp"
#include "ir/explain.hpp"
#include "ir/limits.hpp"
#include "ir/signature.hpp"
#include "ir/unpack.hpp"
#include "support/budget.hpp"

namespace vervet::codegen {
namespace {

const std::atomic<bool>* or_never(const std::atomic<bool>* stop) {
  static const std::atomic<bool> never = false;
  return stop != nullptr ? stop : &never;
}

/// A runtime for optimised kernels, which may look at a batch by columns.
Runtime runtime_for(StateBatch states, size_t words) {
  thread_local Columns columns;
  return {.column_maker = &columns, .columns = columns.start(states, words)};
}

void run_predicate(const CompiledKernel& kernel, Runtime runtime, Range instances, const PredicateBatch& cases,
                   Truth* out) {
  runtime.stop = or_never(cases.stop);
  runtime.first = instances.begin;
  runtime.end = instances.end;
  runtime.results = const_cast<Word*>(cases.results);  // NOLINT(*-const-cast): a predicate only reads them
  kernel.as<PredicateKernel>()(&runtime, cases.states, cases.count, cases.targets, cases.origins, out);
}

class CompiledProjection final : public Projection {
 public:
  CompiledProjection(std::vector<const ir::Function*> functions, ValueKernel kernel)
      : functions_(std::move(functions)), kernel_(kernel) {
    for (const ir::Function* function : functions_) {
      names_.push_back(function->name);
      words_ += words_for(function->result->bits);
    }
  }

  size_t words() const override { return words_; }

  std::optional<Fault> project(const Word* state, Word* image, const std::atomic<bool>* stop) const override {
    Fault fault;
    Runtime runtime{.stop = or_never(stop), .fault = &fault};
    return kernel_(&runtime, state, image) == 0 ? std::nullopt : std::optional(std::move(fault));
  }

  /// For functions that ask about a step from the state. The answer is False if one of them discards.
  Truth project_step(const Word* state, StepId step, std::vector<Word>& image, const std::atomic<bool>* stop) const {
    image.assign(words_, 0);
    Runtime runtime{.stop = or_never(stop), .first_step = number_of(step)};
    if (kernel_(&runtime, state, image.data()) == 0) return Truth::True;
    return runtime.discarded == discarded_step ? Truth::False : Truth::Error;
  }

  Value show(const Word* image) const override {
    Value record{.kind = Value::Kind::Record, .keys = &names_};
    for (const ir::Function* function : functions_) {
      record.items.push_back(unpack(*function->result, image));
      image += words_for(function->result->bits);
    }
    return record;
  }

 private:
  std::vector<const ir::Function*> functions_;
  ValueKernel kernel_;
  std::vector<std::string> names_;
  size_t words_ = 0;
};

std::vector<KernelSource> kernel_sources(const ir::Model& model) {
  std::vector<KernelSource> sources;
  for (const auto* actions : {&model.starts, &model.actions}) {
    for (const ir::Action& action : *actions) sources.emplace_back(&action);
  }
  sources.insert(sources.end(), model.predicates.begin(), model.predicates.end());
  return sources;
}

class JitModel final : public CompiledModel {
 public:
  JitModel(std::shared_ptr<ir::Model> model, Optimise optimise, const JitModel* original, const std::atomic<bool>* stop)
      : model_(std::move(model)),
        signature_(ir::signature_of(*model_)),
        kernels_(*model_, signature_, kernel_sources(*model_), optimise,
                 original != nullptr ? &original->kernels_ : nullptr, stop) {
    for (uint32_t i = 0; i < signature_.predicates.size(); ++i)
      signature_.predicates[i].can_fail = kernels_.can_fail(kernel_of(PredicateId{i}));
    for (const ir::Variable* variable : model_->state) names_.push_back(variable->name);
    required_.resize(model_->starts.size());
    required_members_.resize(model_->starts.size());
    for (const ir::Action& action : model_->actions) {
      required_.push_back(ir::required_bits(*action.guard));
      required_members_.push_back(action.interned ? std::nullopt : ir::RequiredMember::of(action));
    }
    solvers_.resize(model_->starts.size());
    for (const ir::Action& action : model_->actions) {
      solvers_.push_back(ArgumentSolver::for_action(*model_, action, [&](const ir::Function& solution) {
        const std::vector functions{&solution};
        return std::make_unique<CompiledProjection>(functions,
                                                    kernels_.extra(functions, Tier::Quick).as<ValueKernel>());
      }));
    }
    for (const ir::Refinement& refinement : model_->refinements) {
      const auto kernel = kernels_.extra(refinement.mapping, Tier::Optimised).as<ValueKernel>();
      refinements_.emplace_back(*this, refinement, std::make_unique<CompiledProjection>(refinement.mapping, kernel),
                                original != nullptr ? original->refinements_[refinements_.size()].abstract()
                                                    : compile(refinement.abstract, optimise, stop));
    }
  }

  const ir::Model& model() const override { return *model_; }
  const ModelSignature& signature() const override { return signature_; }
  const CompiledModel& refined(size_t refinement) const override { return *refinements_[refinement].abstract(); }

  void expand(StateBatch states, Range& steps, Successors& out) const override {
    out.clear();
    KernelSet::Profiler profiler(kernels_, uint64_t{states.count} * std::min(steps.size(), out.capacity), out.stop);
    Runtime runtime = runtime_for(states, signature_.words());
    runtime.stop = or_never(out.stop);
    runtime.keep_self_loops = out.keep_self_loops ? 1U : 0U;
    // Even where none is enabled, one call does only so much work, so that the caller can look at its limits.
    uint32_t allowance = std::max(1U, (1U << 20) / states.count);
    ArgumentSolver::Batch solved(states, signature_.words(), out.stop);
    boost::dynamic_bitset<Word> set_somewhere;
    for (size_t action = signature_.action_index(StepId{steps.begin}); !steps.empty() && allowance > 0;) {
      const Range own = signature_.actions[action].steps;
      Range next{steps.begin, std::min(steps.end, own.end)};
      const uint32_t end = next.end;
      // The last steps of an action with interned lists are those of the proposed list.
      if (const ActionInfo& info = signature_.actions[action]; info.interned && next.begin < own.end - info.outcomes)
        next.end = std::clamp(info.known_steps().end, next.begin, next.end);
      next = solvers_[action] != nullptr ? solved.next_steps(*solvers_[action], own.begin, next)
                                         : possible_steps(action, next, states, set_somewhere);
      if (next.empty() || is_ruled_out(action, states)) {
        steps.begin = end;
        ++action;
        continue;
      }
      steps.begin = next.begin;
      const uint32_t room = out.capacity - out.count;
      const unsigned weight = kernels_.log_weight(action);
      uint32_t tried = std::min(next.size(), std::max(1U, allowance >> weight));
      if (uint64_t{tried} * states.count > room) tried = room / states.count;
      if (tried == 0 || out.faults.size() + out.cuts.size() > out.capacity) break;
      run_action(kernels_[action], runtime, own, {steps.begin, steps.begin + tried}, states, out);
      profiler.charge(action);
      out.fired[action] += runtime.fired;
      const bool skips_the_rest = std::exchange(runtime.enabled_nowhere, 0) != 0;
      steps.begin = skips_the_rest ? end : steps.begin + tried;
      const auto resume_at = static_cast<uint32_t>(std::exchange(runtime.resume_at, 0));
      steps.begin = std::clamp(own.begin + resume_at, steps.begin, steps.end);
      allowance -= std::min(allowance, tried << weight);
      if (steps.begin == own.end) ++action;
    }
  }

  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override {
    KernelSet::Profiler profiler(kernels_, uint64_t{cases.count} * instances.size(), cases.stop);
    run_predicate(kernels_[kernel_of(predicate)], runtime_for({cases.states, cases.count}, signature_.words()),
                  instances, cases, out);
    profiler.charge(kernel_of(predicate));
    if (const auto& question = model_->predicates[number_of(predicate)].question)
      refinements_[question->refinement].answer(question->kind, instances, cases, out);
  }

  std::shared_ptr<const Scenarios> scenarios(const std::atomic<bool>* stop) const override {
    return compile_scenarios(*this, stop);
  }

  std::shared_ptr<GuardSolver> guard_solver(size_t action, const std::atomic<bool>* stop) const override {
    const auto compile_term = [&](const ir::Function& term) -> StepFunction {
      const auto kernel = kernels_.extra(std::vector{&term}, Tier::Quick).as<ValueKernel>();
      return [kernel, stop](const Word* state, StepId step) {
        Runtime runtime{.stop = or_never(stop), .first_step = number_of(step)};
        Word packed = 0;
        return kernel(&runtime, state, &packed) == 0 ? std::optional(packed) : std::nullopt;
      };
    };
    return make_guard_solver(*model_, action - model_->starts.size(), signature_.actions[action], compile_term);
  }

  Fault step_fault(const Word* state, StepId step) const override {
    Fault fault;
    diagnose_step(state, step, {.fault = &fault});
    return fault;
  }

  std::vector<uint32_t> goals_marked(const Word* state, StepId step) const override {
    std::vector<uint32_t> goals;
    diagnose_step(state, step, {.marked_goals = &goals});
    return goals;
  }

  std::optional<std::vector<Value>> members(const Word* state, StepId step) const override {
    const size_t action = signature_.action_index(step) - model_->starts.size();
    const CompiledProjection& projection = compiled_once(member_projections_, action, [&] {
      ir::Builder build(*model_);
      return ir::member_functions(build, action);
    });
    std::vector<Word> image;
    if (projection.project_step(state, step, image, nullptr) != Truth::True) return std::nullopt;
    std::vector<Value> values = projection.show(image.data()).items;
    values.erase(values.begin());
    return values;
  }

  NamedValues choices(const Word* state, StepId step) const override {
    NamedValues chosen;
    if (signature_.action_of(step).outcomes > 1) diagnose_step(state, step, {.chosen = &chosen});
    return chosen;
  }

  Truth match_fairness(size_t rule, const Word* state, StepId step, std::vector<Word>& values,
                       const std::atomic<bool>* stop) const override {
    const auto matcher = [&] {
      std::vector<const ir::Function*> all;
      for (const ir::Fairness& line : model_->fairness)
        all.insert(all.end(), line.matchers.begin(), line.matchers.end());
      return std::vector{all[rule]};
    };
    return compiled_once(fairness_matchers_, rule, matcher).project_step(state, step, values, stop);
  }

  Fault predicate_fault(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const override {
    Fault fault;
    Truth truth{};
    run_predicate(kernels_.diagnostic(kernel_of(predicate)), {.fault = &fault}, {instance, instance + 1}, one, &truth);
    return fault;
  }

  std::vector<std::string> explain(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const override {
    if (model_->predicates[number_of(predicate)].question) return {};
    const std::scoped_lock lock(explaining_);
    CompiledKernel& kernel = explanations_[predicate];
    if (kernel.address == nullptr) {
      ir::Builder build(*model_);
      const ir::Predicate& original = model_->predicates[number_of(predicate)];
      kernel = kernels_.extra(ir::Predicate{explanation_of(*original.function, build), original.scope}, Tier::Quick);
    }
    std::vector<std::string> notes;
    Truth truth{};
    run_predicate(kernel, {.notes = &notes}, {instance, instance + 1}, one, &truth);
    return notes;
  }

  std::vector<std::string> explain_refinement(const PropertyHeading& part, const Trace& trace) const override {
    const auto found = std::ranges::find(model_->refinements, part.name, &ir::Refinement::name);
    return refinements_[static_cast<size_t>(found - model_->refinements.begin())].explain(part.kind, trace);
  }

  Value show_state(const Word* state) const override {
    Value record{.kind = Value::Kind::Record, .keys = &names_};
    record.items.reserve(names_.size());
    for (const ir::Variable* variable : model_->state)
      record.items.push_back(unpack(*variable->type, state, variable->offset));
    return record;
  }

  Value show_result(StepId step, const Word* result) const override {
    return unpack(*model_->actions[signature_.action_index(step) - model_->starts.size()].effect->result, result);
  }

  std::unique_ptr<Projection> projection(std::vector<const ir::Function*> functions) const override {
    const auto kernel = kernels_.extra(functions, Tier::Diagnostic).as<ValueKernel>();
    return std::make_unique<CompiledProjection>(std::move(functions), kernel);
  }

 private:
  using Projections = std::map<size_t, CompiledProjection>;

  template <class Make>
  const CompiledProjection& compiled_once(Projections& projections, size_t key, const Make& make_functions) const {
    const std::scoped_lock lock(explaining_);
    if (const auto found = projections.find(key); found != projections.end()) return found->second;
    const std::vector<const ir::Function*> functions = make_functions();
    return projections.try_emplace(key, functions, kernels_.extra(functions, Tier::Quick).as<ValueKernel>())
        .first->second;
  }

  size_t kernel_of(PredicateId predicate) const { return signature_.actions.size() + number_of(predicate); }

  /// For a few states, calling a kernel costs much more than its guard does, so the guard's first test is made here.
  bool is_ruled_out(size_t action, StateBatch states) const {
    constexpr uint32_t few_states = 8;
    if (states.count > few_states) return false;
    for (size_t i = 0; i < states.count; ++i) {
      if (required_[action].are_in(states.words + (i * signature_.words()))) return false;
    }
    return true;
  }

  /// The first run of these steps whose required members are in some state of the batch. It is empty if there is none.
  /// `set_somewhere` keeps the bits that are set in some state of the batch, once they are needed.
  Range possible_steps(size_t action, Range steps, StateBatch states,
                       boost::dynamic_bitset<Word>& set_somewhere) const {
    const std::optional<ir::RequiredMember>& member = required_members_[action];
    if (!member || steps.size() == 1) return steps;
    if (set_somewhere.empty()) {
      std::vector<Word> all(signature_.words());
      for (const Word* state = states.words; state != states.words + (states.count * all.size()); state += all.size())
        std::transform(all.begin(), all.end(), state, all.begin(), std::bit_or());
      set_somewhere.append(all.begin(), all.end());
    }
    const uint32_t first = signature_.actions[action].steps.begin;
    const Range lists = member->first_possible({steps.begin - first, steps.end - first}, set_somewhere);
    return {first + lists.begin, first + lists.end};
  }

  void diagnose_step(const Word* state, StepId step, Runtime runtime) const {
    const size_t action = signature_.action_index(step);
    Successors out(signature_, 1);
    runtime.stop = or_never(nullptr);
    run_action(kernels_.diagnostic(action), runtime, signature_.actions[action].steps, range_of_one(step), {state, 1},
               out);
  }

  static void run_action(const CompiledKernel& kernel, Runtime& runtime, Range own, Range steps, StateBatch states,
                         Successors& out) {
    runtime.first_step = own.begin;
    runtime.moved = out.moved.data();
    runtime.faults = &out.faults;
    runtime.cuts = &out.cuts;
    runtime.first = steps.begin - own.begin;
    runtime.end = steps.end - own.begin;
    runtime.results = out.results.data() + (out.count * out.result_words);
    out.count += static_cast<uint32_t>(kernel.as<ActionKernel>()(&runtime, states.words, states.count,
                                                                 out.states.data() + (out.count * out.words),
                                                                 out.origins.data() + out.count, out.moved.data()));
  }

  std::shared_ptr<ir::Model> model_;
  ModelSignature signature_;
  mutable KernelSet kernels_;
  std::vector<std::string> names_;
  /// For each of the signature's actions.
  std::vector<ir::RequiredBits> required_;
  std::vector<std::unique_ptr<ArgumentSolver>> solvers_;
  std::vector<std::optional<ir::RequiredMember>> required_members_;
  std::deque<RefinementMapping> refinements_;
  mutable std::mutex explaining_;
  mutable std::map<PredicateId, CompiledKernel> explanations_;
  mutable Projections member_projections_;
  mutable Projections fairness_matchers_;
};

std::vector<Word> evaluate_until(const ir::Function& constant, const std::atomic<bool>* stop) {
  Compiler compiler;
  const KernelSource source = std::vector{&constant};
  const auto kernel = compiler.compile({}, {}, {&source, 1}, Tier::Diagnostic, stop)[0].as<ValueKernel>();
  const Budget budget({.timeout_seconds = ir::limits::constant_seconds, .interrupt = stop});
  Fault fault;
  Runtime runtime{.stop = &budget.stop_flag(), .fault = &fault};
  std::vector<Word> packed(words_for(constant.result->bits));
  if (kernel(&runtime, nullptr, packed.data()) == 0) return packed;
  throw_if_set(stop);
  throw InputError(constant.span,
                   budget.stopped() ? "while working out this constant, " + budget.why_stopped() : fault.message);
}

}  // namespace

std::unique_ptr<CompiledModel> compile(std::shared_ptr<ir::Model> model, Optimise optimise,
                                       const std::atomic<bool>* stop) {
  return std::make_unique<JitModel>(std::move(model), optimise, nullptr, stop);
}

std::unique_ptr<CompiledModel> compile_variant(std::shared_ptr<ir::Model> variant, const CompiledModel& original) {
  return std::make_unique<JitModel>(std::move(variant), Optimise::WhenItPays, &dynamic_cast<const JitModel&>(original),
                                    nullptr);
}

std::unique_ptr<CompiledModel> compile_within(std::shared_ptr<ir::Model> model, Limits limits) {
  limits.on_progress = nullptr;
  const Budget budget(std::move(limits));
  return compile(std::move(model), Optimise::WhenItPays, &budget.grace_flag());
}

ir::Evaluator evaluator_within(Limits limits) {
  limits.on_progress = nullptr;
  return [whole_load = std::make_shared<Budget>(std::move(limits))](const ir::Function& constant) {
    return evaluate_until(constant, &whole_load->stop_flag());
  };
}

std::vector<Word> evaluate(const ir::Function& constant) { return evaluate_until(constant, nullptr); }

}  // namespace vervet::codegen
