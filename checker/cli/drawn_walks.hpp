// Walks over a GraphWalker drawing, in the drawing's own terms.
#pragma once

#include "frontend/graphwalker/drawing.hpp"
#include "report/suite.hpp"

namespace vervet::cli {

/// Adds the sketch, and the tags that the cover needs.
void add_drawing(const graphwalker::Drawing& drawing, testgen::Options& options);
/// The edges, and then the vertices or requirements that were asked for, that no walk can visit.
std::vector<NamedGoal> list_impossible(const graphwalker::Drawing& drawing, const testgen::Planner& planner,
                                       testgen::Cover cover);
/// What the planner did not find but a bound or a limit may have hidden.
std::vector<NamedGoal> list_hidden(const graphwalker::Drawing& drawing, const testgen::Planner& planner);
/// Every edge and vertex of the walk in turn, with the vertices that it jumps to.
std::vector<Visit> list_visits(const graphwalker::Drawing& drawing, const testgen::Walk& walk);

}  // namespace vervet::cli
