#include "testing/model_file/clocks.hpp"

#include <algorithm>

namespace vervet::model_file {
namespace {

struct ClockAdvancer {
  Word* state;
  Word time;
  bool found_zero = false;

  void advance(const ir::Type& type, uint64_t offset) {
    using enum ir::Type::Kind;
    if (type.bits == 0) return;
    if (type.is_clock) return tick(type, offset, type.bits, 0);
    if (type.is_dense_optional()) {
      if (type.element->is_clock) tick(*type.element, offset, type.bits, 1);
    } else if (type.is(Optional)) {
      if (get_bits(state, offset, 1) != 0) advance(*type.element, offset + 1);
    } else if (type.is(Record)) {
      for (size_t i = 0; i < type.parts.size(); ++i) advance(*type.parts[i], offset + type.offsets[i]);
    } else if (type.is(Variant)) {
      advance(*type.parts[get_bits(state, offset, type.header_bits())], offset + type.header_bits());
    } else if (type.is(Array) || type.is(List)) {
      const uint64_t length = type.is(List) ? get_bits(state, offset, type.header_bits()) : type.length;
      for (uint64_t i = 0; i < length; ++i) advance(*type.element, offset + type.header_bits() + (i * type.stride()));
    }
  }

  /// `zero` is how the time 0 is packed. Anything below it is `none`.
  void tick(const ir::Type& clock, uint64_t offset, uint64_t bits, Word zero) {
    const Word packed = get_bits(state, offset, bits);
    if (packed < zero) return;
    found_zero |= packed == zero;
    set_bits(state, offset, bits, std::min(packed + time, zero + static_cast<Word>(clock.values.high)));
  }
};

}  // namespace

bool advance_clocks(const ir::Model& model, Word* state, int64_t time) {
  ClockAdvancer advancer{state, static_cast<Word>(time)};
  for (const ir::Variable* variable : model.state) advancer.advance(*variable->type, variable->offset);
  return advancer.found_zero;
}

}  // namespace vervet::model_file
