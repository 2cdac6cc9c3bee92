// The sentences that go with a violation, an error or a witness that the search found.
#pragma once

#include "search/search.hpp"
#include "system/verdict.hpp"

namespace vervet {

/// The finding's trace, with its notes. It gives up on the details once the budget's grace time is over.
Evidence evidence_from(const TransitionSystem& system, const Presenter* presenter, Finding finding,
                       const std::string& how_to_allow_an_end, const Budget& budget);

}  // namespace vervet
