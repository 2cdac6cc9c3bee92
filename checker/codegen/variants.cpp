// Enums with payloads. Testing the member and reading a narrow field need no branch and no memory of their own, so a
// guard that does both can still be evaluated for eight states at a time.
#include "codegen/emitter.hpp"
#include "ir/variant.hpp"

namespace vervet::codegen {

Place Emitter::make_variant(const ir::Node& node) {
  const ir::Type& type = *node.type;
  const ir::Type& payload = *type.parts[static_cast<size_t>(node.number)];
  const Place whole = code_.zeroed(type.bits);
  code_.store(whole, type.header_bits(), code_.constant(node.number).value);
  for (size_t i = 0; i < node.args.size(); ++i) store(node[i], whole + type.header_bits() + payload.offsets[i]);
  return whole;
}

llvm::Value* Emitter::bits_in(const Emitted& whole, uint64_t offset, uint64_t width) {
  if (width == 0) return code_.word(0);
  const auto* scalar = std::get_if<Scalar>(&whole);
  if (scalar == nullptr) return code_.load(std::get<Place>(whole) + offset, width);
  return code_.CreateAnd(code_.CreateLShr(scalar->value, offset), low_bits(width));
}

llvm::Value* Emitter::has_tag(const Emitted& whole, const ir::Type& type, size_t member) {
  const ir::Tag tag = tag_of(type, member);
  return code_.CreateICmpEQ(bits_in(whole, 0, tag.bits), code_.word(tag.value));
}

/// Another member's bits need not be a value of the field's type, and might index outside an array. So they are never
/// passed on, even where the answer will not be used.
Emitter::Emitted Emitter::payload(const ir::Node& node) {
  const ir::Type& type = *node[0].type;
  const ir::PayloadField field = payload_field(*type.required(), node.number);
  const uint64_t offset = tag_of(type, field.member).presence_bits + field.offset;
  const Emitted whole = emit(node[0]);
  llvm::Value* exists = has_tag(whole, type, field.member);
  if (field.type->bits <= 64)
    return code_.decode(code_.CreateSelect(exists, bits_in(whole, offset, field.type->bits), code_.word(0)),
                        *field.type);
  const Place copy = code_.zeroed(field.type->bits);
  code_.when(exists, [&] { code_.copy(copy, std::get<Place>(whole) + offset, field.type->bits); });
  return copy;
}

llvm::Value* rank_of_variant(Code& code, const ir::Type& type, Place value) {
  llvm::Value* tag = code.load(value, type.header_bits());
  llvm::Value* rank = code.cell(code.word(0));
  for (size_t member = 0; member < type.parts.size(); ++member) {
    code.when(code.CreateICmpEQ(tag, code.word(member)), [&] {
      llvm::Value* within = rank_of(code, *type.parts[member], value + type.header_bits());
      code.CreateStore(code.plus(within, type.offsets[member]), rank);
    });
  }
  return code.get(rank);
}

void store_variant_at_rank(Code& code, const ir::Type& type, llvm::Value* rank, Place to) {
  for (size_t member = 0; member < type.parts.size(); ++member) {
    code.when(code.lies_in(rank, type.offsets[member], type.parts[member]->count), [&] {
      code.store(to, type.header_bits(), code.word(member));
      store_at_rank(code, *type.parts[member], code.plus(rank, -type.offsets[member]), to + type.header_bits());
    });
  }
}

}  // namespace vervet::codegen
