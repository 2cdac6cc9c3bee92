#include "frontend/vet/resolve/sized_collections.hpp"

namespace vervet::vet {

const Type* as_unordered(Expected expected) {
  return expected.type != nullptr && expected.type->required()->is_unordered() ? expected.type->required() : nullptr;
}

const Term* combine_members(Context& context, Op op, const Span& span, Terms sides) {
  ir::Types& types = context.types();
  const Type* common = types.join(sides[0]->type, sides[1]->type);
  if (common == nullptr || !common->is_sorted()) {
    common = unify(context, sides, {});
    return context.operation(op, common, span, std::move(sides));
  }
  const auto with_room_for = [&](uint64_t members) {
    return ir::Builder::checked(types.list(members, common->element, common->list_kind), span);
  };
  for (const Term*& side : sides) side = coerce(context, side, with_room_for(side->type->most_elements()));
  const Type* type = op == Op::Union ? with_room_for(sides[0]->type->length + sides[1]->type->length) : sides[0]->type;
  return context.operation(op, type, span, std::move(sides));
}

}  // namespace vervet::vet
