// A model that tests the runtime conditions of its loops while it is searched.
#pragma once

#include <algorithm>
#include <map>
#include <mutex>

#include "codegen/compiled_model.hpp"
#include "reduction/symmetry/symmetry_break.hpp"

namespace vervet::symmetry {

class InstrumentedSystem final : public TransitionSystem {
 public:
  /// Each break has a condition. The original must outlive this system.
  InstrumentedSystem(const codegen::CompiledModel& original, std::vector<SymmetryBreak> breaks);

  /// The first break whose condition has failed, if any has. No thread may be searching.
  const SymmetryBreak* confirmed_break() const { return confirmed_ < breaks_.size() ? &breaks_[confirmed_] : nullptr; }
  /// The same as an index.
  std::optional<size_t> confirmed() const {
    return confirmed_ < breaks_.size() ? std::optional(confirmed_) : std::nullopt;
  }
  void confirm(size_t index) const { confirmed_ = std::min(confirmed_, index); }

  const System& code() const { return *system_; }

  const ModelSignature& signature() const override { return system_->signature(); }
  void expand(StateBatch states, Range& steps, Successors& out) const override;
  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override;
  Fault step_fault(const Word* state, StepId step) const override { return system_->step_fault(state, step); }

 private:
  /// Confirms the break, if there is one, whose condition this fault shows to have failed.
  void attribute(const Fault& fault) const;
  void index_locations() const;

  std::vector<SymmetryBreak> breaks_;
  std::unique_ptr<System> system_;
  mutable std::mutex attributing_;
  /// For each file, line and column at which an error fails a condition, its break. It is filled at the first error.
  mutable std::map<std::tuple<std::string, uint32_t, uint32_t>, size_t> break_at_;
  mutable size_t confirmed_ = SIZE_MAX;
};

}  // namespace vervet::symmetry
