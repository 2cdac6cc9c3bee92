#include "ir/analysis/footprint.hpp"

#include <span>

#include "ir/analysis/accesses.hpp"

namespace vervet::ir {
namespace {

using Kind = Type::Kind;

/// Sets the bits to which one access path may lead.
class BitMarker {
 public:
  explicit BitMarker(boost::dynamic_bitset<>& bits) : bits_(bits) {}

  void mark(const Type& type, uint64_t offset, std::span<const Selector> path) {
    if (path.empty() || type.bits == 0) return mark_all(offset, type.bits);
    const Selector& first = path[0];
    switch (type.kind) {
      case Kind::Record: {
        const auto field = static_cast<size_t>(first.values.low);
        return mark(*type.parts[field], offset + type.offsets[field], path.subspan(1));
      }
      case Kind::Optional: return mark_slot(*type.element, offset, path);
      case Kind::List:
        if (first.kind == Selector::Kind::Header) return mark_all(offset, type.header_bits());
        return mark_elements(type, offset + type.header_bits(), path);
      case Kind::Array:
      case Kind::Multiset: return mark_elements(type, offset, path);
      case Kind::Set: return mark_members(type, offset, first.values);
      case Kind::Bool:
      case Kind::Integer:
      case Kind::Enum:
      case Kind::Symmetric:
      case Kind::Union:
      case Kind::Variant:
      case Kind::Nothing: return mark_all(offset, type.bits);
    }
  }

 private:
  void mark_all(uint64_t offset, uint64_t count) {
    if (count > 0) bits_.set(offset, count, true);
  }

  /// For a presence bit that is followed by a value.
  void mark_slot(const Type& value, uint64_t offset, std::span<const Selector> path) {
    if (path.empty()) return mark_all(offset, 1 + value.bits);
    if (path[0].kind == Selector::Kind::Header) return mark_all(offset, 1);
    mark(value, offset + 1, path.subspan(1));
  }

  void mark_members(const Type& set, uint64_t offset, Interval members) {
    if (!set.element->is_scalar()) return mark_all(offset, set.bits);
    const Interval valid = members.within(set.element->values);
    mark_all(offset + Interval{set.element->values.low, valid.low}.span(), valid.span() + 1);
  }

  void mark_elements(const Type& type, uint64_t offset, std::span<const Selector> path) {
    const Interval all = type.is(Kind::Array) ? type.index->values : Interval{0, static_cast<int64_t>(type.length) - 1};
    const Interval valid = path[0].values.within(all);
    const uint64_t count = valid.span() + 1;
    offset += Interval{all.low, valid.low}.span() * type.stride();
    if (path.size() == 1 || count > elements_left_) return mark_all(offset, count * type.stride());
    elements_left_ -= count;
    for (uint64_t i = 0; i < count; ++i, offset += type.stride()) {
      if (type.is(Kind::Multiset)) {
        mark_slot(*type.element, offset, path.subspan(1));
      } else {
        mark(*type.element, offset, path.subspan(1));
      }
    }
  }

  boost::dynamic_bitset<>& bits_;
  /// After so many elements the rest are marked whole, which bounds the time that a path takes.
  uint64_t elements_left_ = 1024;
};

}  // namespace

Footprint footprint_of(const Node& code, uint64_t state_bits, const KnownBounds& arguments) {
  const boost::dynamic_bitset<> none(state_bits);
  const std::optional<std::vector<Access>> accesses = find_accesses(code, arguments);
  if (!accesses) return {~none, code.type == nullptr || code.has_effects ? ~none : none};
  Footprint footprint{none, none};
  for (const Access& access : *accesses) {
    const Variable& root = *access.path.root;
    if (root.storage != Variable::Storage::State) continue;
    if (!access.overwrites()) BitMarker(footprint.reads).mark(*root.type, root.offset, access.path.selectors);
    if (access.mode != Access::Mode::Read)
      BitMarker(footprint.writes).mark(*root.type, root.offset, access.path.selectors);
  }
  return footprint;
}

Footprint effect_footprint_of(const Action& action, uint64_t state_bits, const KnownBounds& arguments) {
  Footprint footprint = footprint_of(*action.effect->body, state_bits, arguments);
  for (const Function* hook : action.hooks) {
    const Footprint of_hook = footprint_of(*hook->body, state_bits);
    footprint.reads |= of_hook.reads;
    footprint.writes |= of_hook.writes;
  }
  return footprint;
}

KnownBounds arguments_in_list(std::span<const Variable* const> parameters, uint64_t list) {
  KnownBounds arguments;
  for (size_t i = parameters.size(); i-- > 0;) {
    const Type& type = *parameters[i]->type;
    const int64_t value = type.bias() + static_cast<int64_t>(list % type.count);
    if (type.is_scalar()) arguments[parameters[i]] = {value, value};
    list /= type.count;
  }
  return arguments;
}

}  // namespace vervet::ir
