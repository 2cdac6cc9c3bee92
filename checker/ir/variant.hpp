// A copy of a model whose actions and predicates can be given other code.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// It shares the original's variables, functions and nodes, so the original must outlive it.
inline std::shared_ptr<Model> variant_of(const Model& original) {
  auto variant = std::make_shared<Model>();
  variant->state = original.state;
  variant->state_bits = original.state_bits;
  variant->machine_bits = original.machine_bits;
  variant->starts = original.starts;
  variant->actions = original.actions;
  variant->predicates = original.predicates;
  variant->properties = original.properties;
  variant->fairness = original.fairness;
  return variant;
}

}  // namespace vervet::ir
