// The sentences that go with a violation, an error or a witness that the search found.
#pragma once

#include "search/search.hpp"

namespace vervet {

/// It gives up on the details once the budget's grace time is over.
std::vector<std::string> explain_finding(const TransitionSystem& system, const Presenter& presenter,
                                         const Finding& finding, const Budget& budget);

}  // namespace vervet
