// What a search needs in order to store one state for each orbit: a set of states that differ only in the names of
// interchangeable values (Ip and Dill, "Better verification through symmetry", 1996).
#pragma once

#include <memory>
#include <memory_resource>

#include "support/budget.hpp"
#include "system/system.hpp"

namespace vervet {

/// Each thread needs one of its own.
class Canonicaliser {
 public:
  Canonicaliser() = default;
  Canonicaliser(const Canonicaliser&) = delete;
  Canonicaliser& operator=(const Canonicaliser&) = delete;
  virtual ~Canonicaliser() = default;

  /// Replaces each state by the representative of its orbit.
  virtual void canonicalise(Word* states, size_t count) = 0;
};

/// The claim that states of one orbit behave alike. Part of it may be tested only as the search goes.
class Symmetry {
 public:
  Symmetry() = default;
  Symmetry(const Symmetry&) = delete;
  Symmetry& operator=(const Symmetry&) = delete;
  virtual ~Symmetry() = default;

  /// Makes the widest claim that suits these properties and has not been refuted. Returns false if none is left,
  /// or if the budget stops it.
  virtual bool prepare(std::span<const size_t> properties, Budget& budget) = 0;
  /// The system to search. It takes the model's own steps, and tests the claim on the way.
  virtual const TransitionSystem& instrumented_system() const = 0;
  /// The code of that system, in which a failed test is only an error. It lasts until the next `prepare`.
  virtual const TransitionSystem& instrumented_code() const = 0;
  /// The number of the first part of the claim that failed in a state that `instrumented_system` was asked about, if
  /// any did. The search must then start again.
  virtual std::optional<size_t> refutation() const = 0;
  bool is_refuted() const { return refutation().has_value(); }
  /// Notes a part that failed on another rank of a cluster.
  virtual void refute(size_t part) const = 0;

  /// Once `stop` is set, the canonicaliser may give any state of the orbit. It throws std::bad_alloc if `memory` does.
  virtual std::unique_ptr<Canonicaliser> canonicaliser(
      const std::atomic<bool>* stop, std::pmr::memory_resource* memory = std::pmr::get_default_resource()) const = 0;
  /// For each instance of a `reachable`, the least instance that a permutation turns it into.
  virtual std::span<const uint32_t> orbit_representatives(size_t property) const = 0;
};

}  // namespace vervet
