// Gathers what an HTML page shows of a model: its sources, its states and a diagram.
#pragma once

#include "codegen/compiled_model.hpp"
#include "report/commands/html.hpp"

namespace vervet {

/// A larger graph is shown only if the user asks for it.
inline constexpr DiagramSize largest_diagram{2000, 20'000};

// `index` numbers the models of one page. The limits bind each call as a whole, Graphviz included.

/// For the page of `graph`. Throws InputError if Graphviz cannot be run, and Stopped at a limit.
Illustration illustrate_graph(const codegen::CompiledModel& system, Diagram diagram, const Limits& limits);
/// For the page of `check`, which is written even if there can be no diagram; `warn` is then told of any error. A large
/// machine is shown through the suggested view, which is added to its model.
Illustration illustrate_check(const codegen::CompiledModel& system, ir::Model& model, size_t index,
                              const Limits& limits, const std::function<void(const Diagnostic&)>& warn);

}  // namespace vervet
