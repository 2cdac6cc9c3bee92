// A model with one node replaced. Only the path from that node up to each action and predicate is copied: the rest is
// shared with the original, and so is its machine code.
#pragma once

#include "verify/mutation/mutations.hpp"

namespace vervet {

/// The original must outlive the result. Several threads may call this at once.
std::shared_ptr<ir::Model> make_mutant(const ir::Model& original, const Mutation& mutation);

}  // namespace vervet
