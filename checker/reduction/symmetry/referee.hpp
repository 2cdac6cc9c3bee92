// A model that tests the provisos of its loops as it is searched.
#pragma once

#include <mutex>

#include "codegen/native_system.hpp"
#include "reduction/symmetry/objection.hpp"

namespace vervet::symmetry {

class Referee final : public System {
 public:
  /// Each objection has a proviso. The system must outlive this.
  Referee(const codegen::NativeSystem& original, std::vector<Objection> objections);

  /// The first objection whose proviso has been broken, if any has. No thread may be searching.
  const Objection* upheld() const { return upheld_ < objections_.size() ? &objections_[upheld_] : nullptr; }

  const ModelSignature& signature() const override { return system_->signature(); }
  void expand(StateBatch states, Range& steps, Successors& out) const override;
  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override;

  Fault step_fault(const Word* state, StepId step) const override { return system_->step_fault(state, step); }
  Fault predicate_fault(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const override {
    return system_->predicate_fault(predicate, instance, one);
  }
  std::vector<std::string> explain(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const override {
    return system_->explain(predicate, instance, one);
  }
  Value show_state(const Word* state) const override { return system_->show_state(state); }
  Value show_result(StepId step, const Word* result) const override { return system_->show_result(step, result); }

 private:
  void judge(const Fault& fault) const;
  void map_suspects() const;

  std::vector<Objection> objections_;
  std::unique_ptr<System> system_;
  mutable std::mutex judging_;
  /// Where an error counts against a proviso, and whose that is. Filled at the first error.
  mutable std::map<std::tuple<std::string, uint32_t, uint32_t>, size_t> suspects_;
  mutable size_t upheld_ = SIZE_MAX;
};

}  // namespace vervet::symmetry
