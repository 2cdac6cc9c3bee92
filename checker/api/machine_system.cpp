#include "api/machine_system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/conversions.hpp"
#include "support/text.hpp"

namespace vervet::api::detail {
namespace {

using Kind = ConditionNode::Kind;
using Op = Formula::Op;

static_assert(sizeof(TransitionSource) == 2 * sizeof(uint32_t) && offsetof(TransitionSource, source) == 0,
              "kernels write this layout");

Fault not_repeated(const Location& where) {
  return {"threw once, and not when it was called again: a machine must behave the same every time", where};
}

bool is_raised(const std::atomic<bool>* flag) { return flag != nullptr && flag->load(std::memory_order_relaxed); }

}  // namespace

MachineSystem::MachineSystem(const MachineSpec& machine, bool is_shared, Budget* budget)
    : state_(*machine.state), compiled_(compile(machine)), variables_(machine.variables), table_(is_shared) {
  for (const Variable& variable : variables_) variable_names_.push_back(variable.name);
  table_.set_budget(budget);
}

void MachineSystem::excuse(const std::vector<std::string>& names) {
  std::vector<ActionInfo>& actions = compiled_.signature.actions;
  std::vector<std::string> known;
  for (const ActionInfo& action : actions) known.push_back(signature().is_start(action) ? "" : action.name);
  for (const std::string& name : names) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
      const std::string hint = suggest(name, known);
      throw Misuse(fmt::format("there is no action '{}' to excuse{}{}", name, hint.empty() ? "" : ": ", hint));
    }
    actions[static_cast<size_t>(found - known.begin())].excuse = Excuse::Option;
  }
}

Expansion MachineSystem::expansion_into(Successors& out) const {
  return {.keep_self_loops = out.keep_self_loops,
          .table = &table_,
          .states = out.states.data(),
          .origins = out.origins.data(),
          .results = out.results.data(),
          .result_words = out.result_words,
          .moved = out.moved.data()};
}

void MachineSystem::expand(StateBatch states, Range& steps, Successors& out) const {
  out.count = 0;
  out.faults.clear();
  if (steps.empty()) return;
  const bool starting = signature().starts.contains(steps.begin);
  const UnpackedValues sources = load(states.words, starting ? 0 : states.count);
  Expansion batch = expansion_into(out);
  batch.sources = sources.data();
  batch.packed_sources = states.words;
  batch.count = states.count;
  if (out.stop != nullptr) batch.stop = out.stop;
  batch.context = &out;
  batch.on_exception = [](void* successors, uint32_t source, uint32_t step) {
    rethrow_if_out_of_memory();
    static_cast<Successors*>(successors)->faults.push_back({source, StepId{step}});
  };
  // Even where none is enabled, only so many steps are tried in one call, so that the caller keeps control.
  constexpr uint32_t most_tries = 1U << 16;
  size_t action = signature().action_index(StepId{steps.begin});
  for (uint32_t tries = 0; !steps.empty() && tries < most_tries; tries += states.count) {
    if (batch.listed + states.count > out.capacity || out.faults.size() > out.capacity) break;
    const Range own = signature().actions[action].steps;
    const uint32_t step = steps.begin++;
    compiled_.actions[action]->kernel->expand(step - own.begin, step, batch);
    out.fired[action] += std::exchange(batch.fired, 0);
    if (steps.begin == own.end) ++action;
    if (is_raised(out.stop)) {
      // The kernel may have left states out, so the step counts as failed.
      out.faults.push_back({0, StepId{step}});
      break;
    }
  }
  out.count = batch.listed;
}

std::optional<Fault> MachineSystem::try_step(const void* state, StepId step, Successors& out) const {
  const size_t index = signature().action_index(step);
  std::optional<Fault> fault;
  Expansion batch = expansion_into(out);
  batch.sources = &state;
  // Self-loops are kept, so it does not matter what the successor is compared with.
  batch.keep_self_loops = true;
  batch.packed_sources = out.states.data();
  batch.count = 1;
  batch.context = &fault;
  batch.on_exception = [](void* kept, uint32_t, uint32_t) {
    *static_cast<std::optional<Fault>*>(kept) = current_fault({});
  };
  const ActionInfo& info = signature().actions[index];
  action(index).kernel->expand(number_of(step) - info.steps.begin, number_of(step), batch);
  out.count = batch.listed;
  if (fault && fault->where.file.empty()) fault->where = info.where;
  return fault;
}

Fault MachineSystem::step_fault(const Word* state, StepId step) const {
  const bool starting = signature().starts.contains(number_of(step));
  const UnpackedValues source = load(state, starting ? 0 : 1);
  Successors out(signature(), 1);
  return try_step(starting ? nullptr : source[0], step, out).value_or(not_repeated(signature().action_of(step).where));
}

/// Calls `visit(index, input, step)` for each case of the batch.
template <class Visit>
void MachineSystem::for_each_input(PredicateId predicate, const PredicateBatch& cases, const Visit& visit) const {
  const PredicateInfo::Scope scope = signature().predicate(predicate).scope;
  if (cases.origins == nullptr) {
    const UnpackedValues states = load(cases.states, cases.count);
    for (uint32_t i = 0; i < cases.count; ++i) visit(i, PredicateInput{states[i]}, no_step);
    return;
  }
  const std::span origins(cases.origins, cases.count);
  if (origins.empty()) return;
  const uint32_t last_source = std::ranges::max(origins, {}, &TransitionSource::source).source;
  const UnpackedValues states = load(cases.states, last_source + 1);
  if (scope != PredicateInfo::Scope::Transition) {
    for (uint32_t i = 0; i < cases.count; ++i) visit(i, PredicateInput{states[origins[i].source]}, origins[i].step);
    return;
  }
  const UnpackedValues targets = load(cases.targets, cases.count);
  for (uint32_t begin = 0, end = 0; begin < cases.count; begin = end) {
    const size_t index = signature().action_index(origins[begin].step);
    const Range own = signature().actions[index].steps;
    while (end < cases.count && own.contains(number_of(origins[end].step))) ++end;
    const size_t stride = signature().result_words;
    std::optional<UnpackedValues> results;
    if (const Type* type = action(index).result)
      results.emplace(*type, table_, cases.results + (begin * stride), end - begin, stride);
    for (uint32_t i = begin; i < end; ++i) {
      const auto [source, step] = origins[i];
      const void* result = results ? (*results)[i - begin] : nullptr;
      visit(i, PredicateInput{states[source], targets[i], result, number_of(step) - own.begin}, step);
    }
  }
}

void MachineSystem::test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const {
  const std::span clauses = clauses_of(predicate).subspan(instances.begin, instances.size());
  const auto test_one = [&](uint32_t index, const PredicateInput& input, StepId step) __attribute__((always_inline)) {
    for (size_t i = 0; i < clauses.size(); ++i)
      out[(i * cases.count) + index] = is_raised(cases.stop) ? Truth::Error : evaluate(clauses[i], input, step);
  };
  for_each_input(predicate, cases, test_one);
}

Truth MachineSystem::evaluate(const Clause& clause, const PredicateInput& input, StepId step) const {
  try {
    // Most clauses are a single test, which needs no recursive call.
    const bool is_true = clause.node->kind == Kind::Test ? clause.node->test(input) : holds(clause, input, step);
    return is_true ? Truth::True : Truth::False;
  } catch (...) {
    rethrow_if_out_of_memory();
    return Truth::Error;
  }
}

bool MachineSystem::holds(const Clause& clause, const PredicateInput& input, StepId step) const {
  const auto operand = [&](size_t index) { return holds(clause.operands[index], input, step); };
  switch (clause.node->kind) {
    case Kind::Test: return clause.node->test(input);
    case Kind::Taken:
      return std::ranges::any_of(clause.steps, [&](Range steps) { return steps.contains(number_of(step)); });
    case Kind::Enabled: return is_enabled(clause.steps, input.state);
    case Kind::Implies: return !operand(0) || operand(1);
    case Kind::Operator:
    case Kind::LeadsTo: break;
  }
  if (clause.node->op == Op::Not) return !operand(0);
  return clause.node->op == Op::And ? operand(0) && operand(1) : operand(0) || operand(1);
}

bool MachineSystem::is_enabled(const StepRanges& steps, const void* state) const {
  for (const Range range : steps) {
    for (uint32_t step = range.begin; step < range.end; ++step) {
      const size_t index = signature().action_index(StepId{step});
      if (action(index).kernel->is_enabled(state, step - signature().actions[index].steps.begin)) return true;
    }
  }
  return false;
}

Fault MachineSystem::predicate_fault(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const {
  const CompiledPredicate& compiled = compiled_.predicates[number_of(predicate)];
  try {
    for_each_input(predicate, one, [&](uint32_t, const PredicateInput& input, StepId step) {
      holds(compiled.instances[instance], input, step);
    });
  } catch (...) {
    return current_fault(compiled.where);
  }
  return not_repeated(compiled.where);
}

std::vector<std::string> MachineSystem::explain(PredicateId predicate, uint32_t instance,
                                                const PredicateBatch& one) const {
  const Clause& clause = compiled_.predicates[number_of(predicate)].instances[instance];
  std::vector<std::string> notes;
  // A single function needs no explanation: the report already says that it is false.
  if (clause.operands.empty() || signature().predicate(predicate).scope == PredicateInfo::Scope::Transition)
    return notes;
  for_each_input(predicate, one,
                 [&](uint32_t, const PredicateInput& input, StepId step) { explain(clause, input, step, notes); });
  return notes;
}

void MachineSystem::explain(const Clause& clause, const PredicateInput& input, StepId step,
                            std::vector<std::string>& notes) const {
  if (clause.operands.empty()) {
    notes.push_back(clause.node->text + (holds(clause, input, step) ? " is true" : " is false"));
    return;
  }
  explain(clause.operands[0], input, step, notes);
  if (clause.operands.size() > 1 && holds(clause.operands[0], input, step) != (clause.node->op == Op::Or)) {
    explain(clause.operands[1], input, step, notes);
  }
}

Value MachineSystem::show_state(const Word* state) const { return show_object(load(state)[0]); }

Value MachineSystem::show_object(const void* state) const {
  Value shown;
  if (variables_.empty()) {
    state_.show(state, shown);
    return as_record(std::move(shown));
  }
  begin_record({}, variable_names_, shown);
  for (const Variable& variable : variables_) {
    Value& item = add_item(shown);
    try {
      variable.show(state, item);
    } catch (...) {
      item = Value::name("<" + current_fault({}).message + ">");
    }
  }
  return shown;
}

UnpackedValues MachineSystem::load_result(StepId step, const Word* result) const {
  return {*action(signature().action_index(step)).result, table_, result};
}

Value MachineSystem::show_result(StepId step, const Word* result) const {
  Value shown;
  action(signature().action_index(step)).result->show(load_result(step, result)[0], shown);
  return shown;
}

void MachineSystem::send(std::span<const StepId> steps, size_t run, const RunSink& sink) const {
  const Trace trace = Trace::replay(*this, steps);
  for (size_t position = 0; position <= trace.length(); ++position) {
    const bool has_state = trace.has_state(position);
    const UnpackedValues state = load(trace.state(position), has_state ? 1 : 0);
    sink(run, position, signature().show(trace.step(position)), has_state ? state[0] : nullptr);
  }
}

}  // namespace vervet::api::detail
