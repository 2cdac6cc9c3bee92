// Forgetting gives each slot whose value cannot matter its first value, so that states which differ only there are
// stored as one. Such states take the same steps, with the same outcomes, to states that again differ only in such
// slots. That is a bisimulation, so it keeps every kind of property, any fairness, and the length of the shortest runs.
#pragma once

#include <string>
#include <vector>

#include "search/forwarding_system.hpp"
#include "search/symmetry.hpp"
#include "system/verdict.hpp"

namespace vervet {

struct ForgottenSlots {
  /// The bits of one word of a state.
  struct Mask {
    size_t word = 0;
    Word bits = 0;
  };
  /// A slot whose value tells which others are dead. It is never forgotten itself.
  struct Control {
    uint64_t offset = 0;
    uint64_t width = 0;
    std::vector<std::vector<Mask>> dead_at_value;
  };
  struct Name {
    std::string variable;
    /// Whether nothing depends on it. Otherwise parts of it are forgotten while they are dead.
    bool is_always_forgotten = false;
  };

  std::vector<Mask> always;
  std::vector<Control> controls;
  std::vector<Name> names;

  bool empty() const { return names.empty(); }
  void forget(Word* state) const;
};

/// A system whose steps lead to states with the slots forgotten. Its runs have the steps of the original's runs.
class ForgetfulSystem final : public ForwardingSystem {
 public:
  /// Both must outlive this.
  ForgetfulSystem(const TransitionSystem& original, const ForgottenSlots& slots)
      : ForwardingSystem(original), slots_(slots) {}

  void expand(StateBatch states, Range& steps, Successors& out) const override;

 private:
  const ForgottenSlots& slots_;
};

/// A prepared symmetry, for the search of a forgetful system. No permutation may change which slots are forgotten.
class ForgetfulSymmetry final : public Symmetry {
 public:
  ForgetfulSymmetry(const Symmetry& symmetry, const ForgottenSlots& slots)
      : symmetry_(symmetry), instrumented_(symmetry.instrumented_system(), slots) {}

  bool prepare(std::span<const size_t>, Budget&) override { return true; }
  const TransitionSystem& instrumented_system() const override { return instrumented_; }
  const TransitionSystem& instrumented_code() const override { return symmetry_.instrumented_code(); }
  std::optional<size_t> refutation() const override { return symmetry_.refutation(); }
  void refute(size_t part) const override { symmetry_.refute(part); }
  std::unique_ptr<Canonicaliser> canonicaliser(const std::atomic<bool>* stop,
                                               std::pmr::memory_resource* memory) const override {
    return symmetry_.canonicaliser(stop, memory);
  }
  std::span<const uint32_t> orbit_representatives(size_t property) const override {
    return symmetry_.orbit_representatives(property);
  }

 private:
  const Symmetry& symmetry_;
  ForgetfulSystem instrumented_;
};

/// Takes the steps of a forgetful system's trace in the original, so that it shows the true values. A loop goes round
/// until those repeat too.
void recall_values(const TransitionSystem& original, Evidence& evidence, Budget& budget);

}  // namespace vervet
