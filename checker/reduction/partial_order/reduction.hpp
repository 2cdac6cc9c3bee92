// Partial-order reduction for a compiled model.
#pragma once

#include "codegen/compiled_model.hpp"
#include "search/partial_order.hpp"

namespace vervet::partial_order {

/// This does no work until it is prepared. The system must outlive the result.
std::unique_ptr<PartialOrder> partial_order_of(const codegen::CompiledModel& system);

}  // namespace vervet::partial_order
