// Removing the states that break one strong fairness constraint can break another, and so on. A new search for SCCs
// after each would take quadratic time. This follows the whole chain at once, after Henzinger and Telle, "Faster
// algorithms for the nonemptiness of Streett automata and for communication protocol pruning", 1996.
#pragma once

#include "temporal/product.hpp"

namespace vervet::temporal {

/// Adds to `survivors` the states of an SCC, apart from some that lie on no strongly fair cycle. It leaves out at least
/// those that enable a strong constraint which no edge of the SCC takes.
void prune_unfair_states(const Product& product, std::span<const ProductState> scc, BigVector<ProductState>& survivors);

}  // namespace vervet::temporal
