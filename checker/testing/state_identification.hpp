// Where a program hides some variables, a wrong transition may be overwritten before anything shows it. So after a
// cover of transitions, each is taken again, and followed by requests that tell its target from every other state.
// Only the first time that a run takes a transition counts, because a faulty one may have led it astray since.
#pragma once

#include "testgen/planner.hpp"
#include "testing/session.hpp"
#include "testing/test_result.hpp"

namespace vervet::testing {

/// Identification takes at most this many steps for each step of the cover.
inline constexpr uint64_t identification_factor = 10;

/// `taken` says for each goal whether the cover has met it. Returns nothing if the program hides no variable, or if it
/// is not known what it shows.
std::optional<Identification> identify_states(const System& system, const testgen::Planner& planner,
                                              const std::vector<bool>& taken, uint64_t most_steps, SystemUnderTest& sut,
                                              Session& session, Budget& budget);

}  // namespace vervet::testing
