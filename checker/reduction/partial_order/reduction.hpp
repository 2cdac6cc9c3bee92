// Partial-order reduction for compiled models.
#pragma once

#include <memory>

#include "search/partial_order.hpp"

namespace vervet::partial_order {

/// This does no work until it is prepared.
std::unique_ptr<PartialOrder> stubborn_set_reduction();

}  // namespace vervet::partial_order
