#include "ir/analysis/required_bits.hpp"

namespace vervet::ir {

RequiredBits required_bits(const Node& guard) {
  if (guard.op == Op::And && !guard.args.empty()) return required_bits(guard[0]);
  if (guard.op != Op::Equal || guard[0].op != Op::Read || !guard[1].is_literal()) return {};
  const Variable& variable = *guard[0].variable;
  if (variable.storage != Variable::Storage::State || !variable.type->is_scalar() || !guard[1].type->is_scalar())
    return {};
  return {variable.offset, variable.type->bits,
          static_cast<Word>(guard[1].number) - static_cast<Word>(variable.type->bias())};
}

}  // namespace vervet::ir
