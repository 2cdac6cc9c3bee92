// Tells which members of the `as` types a set of states uses.
#pragma once

#include "testing/conformance/transition_cache.hpp"

namespace vervet::testing {

class MemberUses {
 public:
  /// `starts` are the initial states, side by side.
  MemberUses(const codegen::CompiledModel& system, std::span<const Word> starts);

  KnownSet::Use of(KnownSet& set, const SymmetricType& type, uint32_t member) const;
  /// Whether it makes no difference which of the two a new value takes.
  bool are_interchangeable(KnownSet& set, const SymmetricType& type, uint32_t one, uint32_t other) const;

 private:
  void mark(const Word* state, KnownSet::Use use, std::vector<KnownSet::Use>& uses) const;

  const System& system_;
  size_t words_;
  std::vector<const ir::Type*> types_;
  /// The variables that may use a member, with their values at a start.
  std::vector<std::pair<const ir::Variable*, Value>> variables_;
  /// A member that some start singles out is never like a new one.
  std::vector<KnownSet::Use> at_starts_;
};

}  // namespace vervet::testing
