#include "reduction/symmetry/instrumented_system.hpp"

#include <algorithm>
#include <cstring>

#include "reduction/symmetry/instrument.hpp"

namespace vervet::symmetry {
namespace {

/// Code that was told to stop gives up as if it had failed.
bool is_set(const std::atomic<bool>* stop) { return stop != nullptr && *stop; }

}  // namespace

InstrumentedSystem::InstrumentedSystem(const codegen::CompiledModel& original, std::vector<SymmetryBreak> breaks)
    : breaks_(std::move(breaks)), system_(codegen::compile_variant(instrument(original.model(), breaks_), original)) {}

void InstrumentedSystem::expand(StateBatch states, Range& steps, Successors& out) const {
  system_->expand(states, steps, out);
  for (const TransitionSource& origin : out.faults) {
    if (is_set(out.stop) || signature().starts.contains(number_of(origin.step))) continue;
    attribute(step_fault(states.words + (origin.source * out.words), origin.step));
  }
}

void InstrumentedSystem::test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const {
  system_->test(predicate, instances, cases, out);
  const size_t count = size_t{cases.count} * instances.size();
  if (std::memchr(out, static_cast<int>(Truth::Error), count) == nullptr) return;
  for (size_t position = 0; position < count && !is_set(cases.stop); ++position) {
    if (out[position] != Truth::Error) continue;
    const size_t row = position % cases.count;
    const PredicateBatch one =
        cases.origins == nullptr
            ? PredicateBatch{cases.states + (row * signature().words()), 1}
            : PredicateBatch{cases.states, 1, cases.origins + row, cases.targets + (row * signature().words()),
                             cases.results + (row * signature().result_words)};
    attribute(
        system_->predicate_fault(predicate, instances.begin + static_cast<uint32_t>(position / cases.count), one));
  }
}

void InstrumentedSystem::attribute(const Fault& fault) const {
  const std::scoped_lock lock(attributing_);
  if (break_at_.empty()) index_locations();
  const auto found = break_at_.find({fault.where.file, fault.where.line, fault.where.column});
  if (found != break_at_.end()) confirmed_ = std::min(confirmed_, found->second);
}

void InstrumentedSystem::index_locations() const {
  const auto add = [&](const Span& span, size_t index) {
    const Location where = span.location();
    break_at_.emplace(std::tuple(where.file, where.line, where.column), index);
  };
  for (size_t index = 0; index < breaks_.size(); ++index) add(breaks_[index].span, index);
  for (size_t index = 0; index < breaks_.size(); ++index) {
    const RuntimeCondition& condition = *breaks_[index].condition;
    if (!condition.never_fails) continue;
    for_each_node_and_callee(*condition.node, [&](const Node& node) {
      add(node.span, index);
      if (node.function != nullptr) add(node.function->ending.span, index);
    });
  }
}

}  // namespace vervet::symmetry
