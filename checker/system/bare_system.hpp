// A System whose traces nobody reads. It shows and explains nothing, which spares compiling the code for that.
#pragma once

#include "system/system.hpp"

namespace vervet {

class BareSystem : public System {
 public:
  Fault step_fault(const Word*, StepId) const final { return {}; }
  Fault predicate_fault(PredicateId, uint32_t, const PredicateBatch&) const final { return {}; }
  std::vector<std::string> explain(PredicateId, uint32_t, const PredicateBatch&) const final { return {}; }
  Value show_state(const Word*) const final { return {}; }
  Value show_result(StepId, const Word*) const final { return {}; }
};

}  // namespace vervet
