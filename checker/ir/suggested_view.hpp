// Picks a view for a machine that has too many states to show each one.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// One function for each of the variables that have few values and are likely to say most. There may be none. The
/// functions are added to the model, and are named after their variables.
std::vector<const Function*> suggest_view(Model& model);
/// The view as --view takes it, as in "mode, door_open".
std::string view_text(const std::vector<const Function*>& view);

}  // namespace vervet::ir
