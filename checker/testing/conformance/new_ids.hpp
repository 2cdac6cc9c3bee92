// Decides a refusal of an id for which the type has no member left. Such an id is in no variable, and its array entries
// are as they were at the start, which is often all that a guard asks about.
#pragma once

#include "testing/conformance/member_uses.hpp"

namespace vervet::testing {

class NewIds {
 public:
  /// `starts` are the initial states, side by side.
  NewIds(const codegen::CompiledModel& system, std::vector<Word> starts, const MemberUses& uses);

  /// Whether the guard is sure to be false in each of the states, with a new id as the argument of this parameter.
  bool is_forbidden(const ir::Action& action, size_t parameter, std::span<const Word> states);

 private:
  bool has_value(const ir::Node& condition, bool value, const ir::Variable& id, const Word* state);
  /// The condition's value in the state, with a member that no start uses as the id.
  std::optional<bool> evaluate(const ir::Node& condition, const ir::Variable& id, const Word* state);

  const codegen::CompiledModel& system_;
  std::vector<Word> starts_;
  const MemberUses& uses_;
  /// The projections refer to its nodes.
  ir::Model owner_;
  std::map<std::pair<const ir::Node*, const ir::Variable*>, std::unique_ptr<Projection>> projections_;
};

}  // namespace vervet::testing
