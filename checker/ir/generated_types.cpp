#include "ir/generated_types.hpp"

#include <algorithm>

namespace vervet::ir {
namespace {

void add_as_types(const Type* type, std::vector<const Type*>& found) {
  if (type == nullptr || !type->has_symmetry) return;
  if (is_as_type(*type) && std::ranges::count(found, type) == 0) found.push_back(type);
  for (const Type* part : type->parts) add_as_types(part, found);
  add_as_types(type->index, found);
  add_as_types(type->element, found);
}

}  // namespace

std::vector<const Type*> as_types(const Model& model) {
  std::vector<const Type*> found;
  for (const Variable& variable : model.variables) add_as_types(variable.type, found);
  for (const Function& function : model.functions) add_as_types(function.result, found);
  return found;
}

std::vector<const SymmetricType*> generated_types(const Model& model) {
  std::vector<const SymmetricType*> found;
  for (const Type* type : as_types(model)) {
    if (type->symmetric_type.generator) found.push_back(&type->symmetric_type);
  }
  return found;
}

}  // namespace vervet::ir
