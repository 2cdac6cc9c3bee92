// Proves that the order of a loop's rounds does not matter. Rounds commute when none reads or assigns what another
// assigns (Bernstein's conditions), apart from updates that commute, such as counting. A loop that may end early must
// do nothing else, and end in the same way whichever round comes first.
#pragma once

#include "reduction/symmetry/objection.hpp"

namespace vervet::symmetry {

struct LoopInContext {
  /// A ForType, a ForEach or a Tabulate.
  const Node& loop;
  /// The innermost one around it, if any.
  const Node* reduction;
  /// Of its function.
  const Node& whole_body;
};

/// Returns nothing where the proof is complete. It leaves the objection's types to the caller.
std::optional<Objection> object_to(const Program& program, const LoopInContext& context);

/// Whether this is a `return` or, outside the inner loops, a `break`; or a block that has one among its statements.
bool is_exit(const Node& statement, bool in_inner_loop);

}  // namespace vervet::symmetry
