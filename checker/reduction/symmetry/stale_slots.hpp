// A slot that `choose` picked leads to its own element only until that is removed. What is added afterwards may land
// in the same slot, and whether it does depends on the order of the elements.
#pragma once

#include "ir/analysis/reachable_code.hpp"
#include "reduction/symmetry/group.hpp"

namespace vervet::symmetry {

/// Finds a use of a slot, or of an alias of its element, that may follow a removal from a multiset of this type and
/// then an addition to one. Returns null if there is none.
const Node* find_stale_slot(const ir::ReachableCode& code, const ir::Type& multiset, std::set<const Variable*> slots);

}  // namespace vervet::symmetry
