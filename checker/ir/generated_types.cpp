#include "ir/generated_types.hpp"

#include <algorithm>

namespace vervet::ir {
namespace {

void add_generated_types(const Type* type, std::vector<const SymmetricType*>& found) {
  if (type == nullptr || !type->has_symmetry) return;
  if (type->symmetric_type.generator && std::ranges::count(found, &type->symmetric_type) == 0)
    found.push_back(&type->symmetric_type);
  for (const Type* part : type->parts) add_generated_types(part, found);
  add_generated_types(type->index, found);
  add_generated_types(type->element, found);
}

}  // namespace

std::vector<const SymmetricType*> generated_types(const Model& model) {
  std::vector<const SymmetricType*> found;
  for (const Variable& variable : model.variables) add_generated_types(variable.type, found);
  for (const Function& function : model.functions) add_generated_types(function.result, found);
  return found;
}

}  // namespace vervet::ir
