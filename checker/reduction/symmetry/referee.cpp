#include "reduction/symmetry/referee.hpp"

#include <cstring>

#include "reduction/symmetry/instrument.hpp"

namespace vervet::symmetry {
namespace {

/// Code that was told to stop gives up as if it had failed.
bool is_set(const std::atomic<bool>* stop) { return stop != nullptr && *stop; }

}  // namespace

Referee::Referee(const codegen::NativeSystem& original, std::vector<Objection> objections)
    : objections_(std::move(objections)),
      system_(codegen::compile_variant(instrument(original.model(), objections_), original)) {}

void Referee::expand(StateBatch states, Range& steps, Successors& out) const {
  system_->expand(states, steps, out);
  for (const TransitionSource& origin : out.faults) {
    if (is_set(out.stop) || signature().starts.contains(number_of(origin.step))) continue;
    judge(step_fault(states.words + (origin.source * out.words), origin.step));
  }
}

void Referee::test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const {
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
    judge(predicate_fault(predicate, instances.begin + static_cast<uint32_t>(position / cases.count), one));
  }
}

void Referee::judge(const Fault& fault) const {
  const std::scoped_lock lock(judging_);
  if (suspects_.empty()) map_suspects();
  const auto suspect = suspects_.find({fault.where.file, fault.where.line, fault.where.column});
  if (suspect != suspects_.end()) upheld_ = std::min(upheld_, suspect->second);
}

void Referee::map_suspects() const {
  const auto add = [&](const Span& span, size_t index) {
    const Location where = span.location();
    suspects_.emplace(std::tuple(where.file, where.line, where.column), index);
  };
  for (size_t index = 0; index < objections_.size(); ++index) add(objections_[index].span, index);
  for (size_t index = 0; index < objections_.size(); ++index) {
    const Proviso& proviso = *objections_[index].proviso;
    if (!proviso.never_fails) continue;
    for_each_node_and_callee(*proviso.node, [&](const Node& node) {
      add(node.span, index);
      if (node.function != nullptr) add(node.function->ending.span, index);
    });
  }
}

}  // namespace vervet::symmetry
