// Which variables can influence what a model's steps do: whether they are enabled, are cut or are errors, and what they
// return. The order of statements is ignored, and a variable is taken as a whole.
#pragma once

#include "ir/analysis/cone_of_influence.hpp"
#include "ir/model.hpp"

namespace vervet::ir {

/// The caller goes on to observe whatever else it needs, such as the variables that its properties read.
ConeOfInfluence<const Variable*> influence_on_steps(const Model& model);

}  // namespace vervet::ir
