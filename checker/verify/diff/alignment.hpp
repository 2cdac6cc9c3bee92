// What two models have in common. Actions, variables and parameterless functions are matched by name, and argument
// lists by their values.
#pragma once

#include <algorithm>

#include "codegen/compiled_model.hpp"
#include "verify/diff/value_equivalence.hpp"

namespace vervet {

/// Maps consecutive steps of the pair of models to consecutive steps of each. A model that lacks them has `no_step`.
struct StepMapping {
  /// How the two models' versions of an action are compared.
  struct Comparing {
    /// An index into the alignment's `results`, if both have a result.
    std::optional<size_t> result;
    bool one_lacks_result = false;
    /// Whether an argument is chosen by the tester in one model, and by the real system in the other.
    bool observed_differently = false;
    /// Whether both run the very same code, as a mutant and its original mostly do.
    bool same_code = false;
    /// An index into the alignment's `action_pairs`, if it depends on the state which steps belong together. The
    /// mapping then has the steps of one model, and another has those of the other.
    std::optional<size_t> by_outcome;

    bool operator==(const Comparing&) const = default;
  };

  Range steps;
  StepId old_first = no_step;
  StepId new_first = no_step;
  Comparing comparing;

  StepId in_old(uint32_t step) const { return after(old_first, step - steps.begin); }
  StepId in_new(uint32_t step) const { return after(new_first, step - steps.begin); }

 private:
  static StepId after(StepId first, uint32_t count) {
    return first == no_step ? no_step : StepId{number_of(first) + count};
  }
};

/// Two versions of an action.
struct ActionPair {
  Range old_steps;
  Range new_steps;
  /// For each new parameter, the position of the old one.
  std::vector<size_t> old_positions;
};

/// What a test can compare in a state of one model: a variable, or the value of a parameterless function.
struct ComparedValue {
  const ir::Type* type = nullptr;
  /// Where its bits begin in the state or, for a function, in the projection's image.
  uint64_t offset = 0;
  /// Null for a variable.
  std::unique_ptr<Projection> projection;

  /// Returns the words that hold the value, or null if evaluating it is an error. `image` is scratch space.
  const Word* evaluate(const Word* state, std::vector<Word>& image, const std::atomic<bool>* stop) const;
};

/// A name that both models have. It may be a variable in one, and a function in the other.
struct SharedValue {
  std::string name;
  ComparedValue in_old;
  ComparedValue in_new;
  ValueEquivalence equivalence;
};

struct Alignment {
  Alignment(const codegen::CompiledModel& old_system, const codegen::CompiledModel& new_system);

  const StepMapping& mapping_of(uint32_t step) const;
  /// Whether two transitions have the same result, and lead to states whose shared variables are equal.
  bool steps_agree(const StepMapping::Comparing& comparing, std::span<const Word> a, const Word* old_result,
                   const Word* b, const Word* new_result) const {
    if (comparing.one_lacks_result || comparing.observed_differently) return false;
    if (comparing.result && !results[*comparing.result].holds(old_result, new_result)) return false;
    // Most states are one word, and those need no call to memcmp.
    if (same_layout) return a[0] == b[0] && std::equal(a.begin() + 1, a.end(), b + 1);
    return std::ranges::all_of(variables,
                               [&](const SharedValue& variable) { return variable.equivalence.holds(a.data(), b); });
  }
  bool functions_agree(const Word* old_state, const Word* new_state, const std::atomic<bool>* stop) const;

  /// The starts come first, and then the other steps.
  std::vector<StepMapping> mappings;
  uint32_t starts = 0;
  uint32_t steps = 0;
  std::vector<ValueEquivalence> results;
  std::vector<ActionPair> action_pairs;
  /// The names that are variables in both models.
  std::vector<SharedValue> variables;
  /// The other shared names, except for functions that cannot differ.
  std::vector<SharedValue> functions;
  /// The names that only one model has, sorted.
  std::vector<std::string> unshared;
  /// Whether some shared name has a value that some action may change.
  bool shares_state = false;
  /// Whether states that agree are equal bit for bit.
  bool same_layout = false;
  /// Whether a front end has imposed a bound on either model, to keep it finite.
  bool has_bounds = false;
};

}  // namespace vervet
