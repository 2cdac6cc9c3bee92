// Edges, vertices and requirements can often be covered from a small part of a drawing's states, where flags and
// counters multiply those past any search; and a default bound can force restarts that the drawing does not.
#pragma once

#include "cli/arguments.hpp"
#include "graphwalker/drawing.hpp"
#include "report/suite.hpp"

namespace vervet::cli {

/// Plans the report's suite, and names the edges, vertices or requirements that it leaves out.
void plan_drawn_suite(const graphwalker::Drawing& drawing, const walk::Planner& planner, SuiteReport& report,
                      size_t most_named);

/// Whether the states nearest to the start were enough to fill in the report. The drawing must have no script that
/// can fail, since an error further on would go unseen.
bool plan_near_the_start(const graphwalker::Drawing& drawing, const System& system, const walk::Options& options,
                         SuiteReport& report);

/// Replaces a whole suite of several walks by a cheaper one, if wider bounds allow that.
void spare_restarts(const graphwalker::Drawing& drawing, const Arguments& arguments, const walk::Options& options,
                    SuiteReport& report);

}  // namespace vervet::cli
