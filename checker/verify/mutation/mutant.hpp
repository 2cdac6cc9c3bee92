// A model with one node replaced. Only the path from that node up to each action and predicate is copied: the rest is
// shared with the original, and so is its machine code.
#pragma once

#include "verify/mutation/mutations.hpp"

namespace vervet {

class MutantMaker {
 public:
  explicit MutantMaker(const ir::Model& original);

  /// The original must outlive the result. Several threads may call this at once.
  std::shared_ptr<ir::Model> make(const Mutation& mutation) const;

 private:
  const ir::Model& original_;
  /// All that run, callees first.
  std::vector<const ir::Function*> functions_;
};

}  // namespace vervet
