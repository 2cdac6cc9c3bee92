#include "ir/value_order.hpp"

#include <algorithm>

namespace vervet::ir {
namespace {

class FieldGrouper {
 public:
  explicit FieldGrouper(std::vector<FieldGroup>& groups) : groups_(groups) {}

  void add(const Type& type, uint64_t offset) {
    if (type.bits == 0) return;
    switch (type.kind) {
      case Type::Kind::Bool:
      case Type::Kind::Integer:
      case Type::Kind::Enum:
      case Type::Kind::Symmetric:
      case Type::Kind::Union:
        add_field(offset, type.bits);
        if (type.is_unbounded()) groups_.back().sign = Word{1} << 63;
        return;
      case Type::Kind::Optional:
        if (type.is_dense_optional()) return add_field(offset, type.bits);
        add_field(offset, 1);
        return add(*type.element, offset + 1);
      case Type::Kind::Record:
        for (size_t i = 0; i < type.parts.size(); ++i) add(*type.parts[i], offset + type.offsets[i]);
        return;
      case Type::Kind::Variant:
        add_field(offset, type.header_bits());
        for (size_t member = 0; member < type.parts.size(); ++member) {
          only_if_.push_back({offset, type.header_bits(), member});
          add(*type.parts[member], offset + type.header_bits());
          only_if_.pop_back();
        }
        return;
      case Type::Kind::List: add_field(offset, type.header_bits()); [[fallthrough]];
      case Type::Kind::Array:
        for (uint64_t i = 0; i < type.length; ++i)
          add(*type.element, offset + type.header_bits() + (i * type.stride()));
        return;
      case Type::Kind::Set:
      case Type::Kind::Multiset:
        // These bits spell one number, whose highest word weighs most.
        for (uint64_t word = words_for(type.bits); word-- > 0;)
          add_field(offset + (word * 64), std::min<uint64_t>(64, type.bits - (word * 64)));
        return;
      case Type::Kind::Nothing: return;
    }
  }

 private:
  void add_field(uint64_t offset, uint64_t width) {
    if (width == 0) return;
    const bool continues = !groups_.empty() && groups_.back().offset + groups_.back().width == offset &&
                           groups_.back().width + width <= 64 && groups_.back().only_if == only_if_;
    if (!continues) groups_.push_back({.offset = offset, .only_if = only_if_});
    FieldGroup& group = groups_.back();
    group.width += width;
    group.ends |= Word{1} << (group.width - 1);
  }

  std::vector<FieldGroup>& groups_;
  std::vector<TagTest> only_if_;
};

}  // namespace

ValueOrder::ValueOrder(const Type& type) { FieldGrouper(groups).add(type, 0); }

bool ValueOrder::is_less(const Word* left, uint64_t a, const Word* right, uint64_t b) const {
  for (const FieldGroup& group : groups) {
    const Word x = get_bits(left, a + group.offset, group.width);
    const Word y = get_bits(right, b + group.offset, group.width);
    if (x != y && std::ranges::all_of(group.only_if, [&](const TagTest& tag) { return tag.passes(left, a); }))
      return group.is_less(x, y);
  }
  return false;
}

}  // namespace vervet::ir
