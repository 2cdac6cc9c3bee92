// A drawing's edges, vertices and requirements as coverage goals, and its walks in the drawing's own terms.
#pragma once

#include <memory>

#include "frontend/graphwalker/drawing.hpp"
#include "ir/model.hpp"

namespace vervet::graphwalker {

/// What one action of the model does. The first action is the start, and one for each edge follows.
struct ActionMeaning {
  /// The edge that it takes. Without one, it only goes to the vertex.
  std::optional<size_t> edge;
  size_t vertex = 0;
  /// The index in `Drawing::starts` of the start that it can be.
  std::optional<size_t> start;
};

/// The goals that a visit to each element meets, as indices of the model's goals.
using ElementGoals = std::map<const Element*, std::vector<size_t>>;

/// Declares the goals, of which the first are the edges in their order, and sets `Model::elements_along`.
ElementGoals declare_goals(ir::Model& model, const std::shared_ptr<const Drawing>& drawing,
                           std::vector<ActionMeaning> meanings);

}  // namespace vervet::graphwalker
