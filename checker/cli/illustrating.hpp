// From a model to the pictures of it: what is small enough to draw, what to fold the rest by, and Graphviz.
#pragma once

#include "codegen/native_system.hpp"
#include "report/html.hpp"

namespace vervet::cli {

/// Past this Graphviz takes many seconds, and its result is a tangle.
inline constexpr DiagramSize largest_on_a_page{300, 3000};

/// The variables that have few values and are likely to say most, as in "mode, door_open". It may be empty.
std::vector<const ir::Variable*> suggest_view(const ir::Model& model);
std::string names_of(const std::vector<const ir::Variable*>& variables);

/// The sources, and the machine to play with if that is small. The picture is left to the caller.
Illustration begin_illustration(const codegen::NativeSystem& system, size_t index, const Limits& limits);
/// Gives `shown.picture` its SVG. Throws InputError if Graphviz cannot be run, and Stopped at a limit.
void lay_out_picture(Illustration& shown, const std::string& view, const Limits& limits);
/// For the page of a check, which is written even where there can be no picture. A machine that is too large is folded
/// by the suggested view, which is added to its model.
Illustration illustrate(const codegen::NativeSystem& system, ir::Model& model, size_t index, Limits limits);

}  // namespace vervet::cli
