// Proves edges dead without a search of every state, where flags and counters make those too many.
#pragma once

#include "frontend/graphwalker/program.hpp"

namespace vervet::graphwalker {

/// For each edge, whether it is certain that no walk can take it, whatever the bounds. The work is limited, so some
/// dead edges may go unproved.
std::vector<bool> prove_edges_dead(const Drawing& drawing, const Program& program);

}  // namespace vervet::graphwalker
