// Proves that the order of a loop's rounds does not matter. Rounds commute when none reads or assigns what another
// assigns (Bernstein's conditions), apart from updates that commute, such as counting. A loop that may end early must
// do nothing else, and end in the same way whichever round comes first.
#pragma once

#include "reduction/symmetry/symmetry_break.hpp"
#include "support/budget.hpp"

namespace vervet::symmetry {

struct LoopInContext {
  /// A ForType, a ForEach or a Tabulate.
  const Node& loop;
  /// The innermost reduction around the loop, if there is one.
  const Node* reduction;
  /// The body of the function in which the loop stands.
  const Node& whole_body;
};

/// Returns nothing where the proof is complete. It leaves the break's types to the caller.
std::optional<SymmetryBreak> find_order_dependence(const ir::ReachableCode& code, const LoopInContext& context,
                                                   const Budget& budget);

/// The body of a loop, with `replacement` wherever it would leave the loop. New nodes are added to `owner`.
const Node* replace_exits(const Node& loop, const Node* replacement, ir::Model& owner);

}  // namespace vervet::symmetry
