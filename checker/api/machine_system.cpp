#include "api/machine_system.hpp"

#include <algorithm>

#include "api/conversions.hpp"

namespace vervet::api::detail {
namespace {

using Kind = ConditionNode::Kind;
using Op = Formula::Op;

static_assert(sizeof(TransitionSource) == 2 * sizeof(uint32_t) && offsetof(TransitionSource, source) == 0,
              "kernels write this layout");

Fault not_repeated(const Location& where) {
  return {"threw once, and not when it was called again: a machine must behave the same every time", where};
}

}  // namespace

uint32_t count_states(const PredicateBatch& cases) {
  if (cases.origins == nullptr || cases.count == 0) return cases.count;
  return std::ranges::max(std::span(cases.origins, cases.count), {}, &TransitionSource::source).source + 1;
}

MachineSystem::MachineSystem(const MachineSpec& machine, bool is_shared, std::optional<size_t> max_memory)
    : state_(*machine.state),
      compiled_(compile(machine)),
      variables_(machine.variables),
      table_(is_shared, max_memory) {
  for (const Variable& variable : variables_) variable_names_.push_back(variable.name);
}

void MachineSystem::expand(StateBatch states, Range& steps, Successors& out) const {
  const auto list_fault = [](void* successors, uint32_t source, uint32_t step) {
    current_fault({});
    static_cast<Successors*>(successors)->faults.push_back({source, StepId{step}});
  };
  expand(states, steps, out, list_fault, &out);
}

void MachineSystem::expand(StateBatch states, Range& steps, Successors& out, Expansion::Handler on_exception,
                           void* context) const {
  out.count = 0;
  out.faults.clear();
  if (steps.empty()) return;
  const bool starting = signature().starts.contains(steps.begin);
  const UnpackedValues sources = load(states.words, starting ? 0 : states.count);
  Expansion batch{.sources = sources.data(),
                  .packed_sources = states.words,
                  .count = states.count,
                  .keep_self_loops = out.keep_self_loops,
                  .table = &table_,
                  .states = out.states.data(),
                  .origins = out.origins.data(),
                  .results = out.results.data(),
                  .result_words = out.result_words,
                  .moved = out.moved.data(),
                  .on_exception = on_exception,
                  .context = context};
  // Even where none is enabled, only so many steps are tried in one call, so that the caller keeps control.
  constexpr uint32_t most_tries = 1U << 16;
  size_t action = signature().action_index(StepId{steps.begin});
  for (uint32_t tries = 0; !steps.empty() && tries < most_tries; tries += states.count) {
    if (batch.listed + states.count > out.capacity || out.faults.size() > out.capacity) break;
    const Range own = signature().actions[action].steps;
    compiled_.actions[action]->kernel->expand(steps.begin - own.begin, steps.begin, batch);
    out.fired[action] += std::exchange(batch.fired, 0);
    if (++steps.begin == own.end) ++action;
    if (out.stop != nullptr && out.stop->load(std::memory_order_relaxed)) break;
  }
  out.count = batch.listed;
}

Fault MachineSystem::step_fault(const Word* state, StepId step) const {
  Fault fault = not_repeated(signature().action_of(step).where);
  Range steps{number_of(step), number_of(step) + 1};
  Successors out(signature(), 1);
  const auto keep = [](void* kept, uint32_t, uint32_t) {
    *static_cast<Fault*>(kept) = current_fault(static_cast<Fault*>(kept)->where);
  };
  expand({state, 1}, steps, out, keep, &fault);
  return fault;
}

/// `visit(index, case, step)`.
template <class Visit>
void MachineSystem::for_each_input(PredicateId predicate, const PredicateBatch& cases, const Visit& visit) const {
  const PredicateInfo::Scope scope = signature().predicate(predicate).scope;
  if (cases.origins == nullptr) {
    const UnpackedValues states = load(cases.states, cases.count);
    for (uint32_t i = 0; i < cases.count; ++i) visit(i, PredicateInput{states[i]}, no_step);
    return;
  }
  const std::span origins(cases.origins, cases.count);
  const UnpackedValues states = load(cases.states, count_states(cases));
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
      visit(i,
            PredicateInput{states[source], targets[i], results ? (*results)[i - begin] : nullptr,
                           number_of(step) - own.begin},
            step);
    }
  }
}

void MachineSystem::test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const {
  const std::span clauses =
      std::span(compiled_.predicates[number_of(predicate)].instances).subspan(instances.begin, instances.size());
  for_each_input(
      predicate, cases, [&](uint32_t index, const PredicateInput& it, StepId step) __attribute__((always_inline)) {
        for (size_t i = 0; i < clauses.size(); ++i) {
          Truth& truth = out[(i * cases.count) + index];
          try {
            const ConditionNode& node = *clauses[i].node;
            truth =
                (node.kind == Kind::Test ? node.test(it) : holds(clauses[i], it, step)) ? Truth::True : Truth::False;
          } catch (...) {
            current_fault({});
            truth = Truth::Error;
          }
        }
      });
}

bool MachineSystem::holds(const Clause& clause, const PredicateInput& it, StepId step) const {
  const auto operand = [&](size_t index) { return holds(clause.operands[index], it, step); };
  switch (clause.node->kind) {
    case Kind::Test: return clause.node->test(it);
    case Kind::Taken:
      return std::ranges::any_of(clause.steps, [&](Range steps) { return steps.contains(number_of(step)); });
    case Kind::Enabled: return is_enabled(clause.steps, it.state);
    case Kind::Implies: return !operand(0) || operand(1);
    default: break;
  }
  const Op op = clause.node->op;
  return op == Op::Not ? !operand(0) : op == Op::And ? operand(0) && operand(1) : operand(0) || operand(1);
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
    for_each_input(predicate, one, [&](uint32_t, const PredicateInput& it, StepId step) {
      holds(compiled.instances[instance], it, step);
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
  // Of a lone function, there is nothing to say but that it is false.
  if (clause.operands.empty() || signature().predicate(predicate).scope == PredicateInfo::Scope::Transition)
    return notes;
  for_each_input(predicate, one,
                 [&](uint32_t, const PredicateInput& it, StepId step) { explain(clause, it, step, notes); });
  return notes;
}

void MachineSystem::explain(const Clause& clause, const PredicateInput& it, StepId step,
                            std::vector<std::string>& notes) const {
  if (clause.operands.empty()) {
    notes.push_back(clause.node->text + (holds(clause, it, step) ? " is true" : " is false"));
    return;
  }
  explain(clause.operands[0], it, step, notes);
  if (clause.operands.size() > 1 && holds(clause.operands[0], it, step) != (clause.node->op == Op::Or)) {
    explain(clause.operands[1], it, step, notes);
  }
}

Value MachineSystem::show_state(const Word* state) const {
  const UnpackedValues loaded = load(state);
  Value shown;
  if (variables_.empty()) {
    state_.show(loaded[0], shown);
    return as_record(std::move(shown));
  }
  begin_record({}, variable_names_, shown);
  for (const Variable& variable : variables_) {
    Value& item = add_item(shown);
    try {
      variable.show(loaded[0], item);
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
