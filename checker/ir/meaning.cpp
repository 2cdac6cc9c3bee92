#include "ir/meaning.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "ir/unpack.hpp"
#include "ir/value_order.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vervet::ir {
namespace {

constexpr unsigned translation_cache_bits = 14;

bool is_sequence(const Type& type) {
  return type.is(Type::Kind::Array) || (type.is(Type::Kind::List) && !type.is_sorted());
}
bool has_named_positions(const Type& type) { return type.is(Type::Kind::Array) && type.index->is(Type::Kind::Enum); }
bool is_numbered(const Type& type) { return type.is(Type::Kind::Integer) || type.is(Type::Kind::Symmetric); }

std::optional<size_t> position_of(const std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return found != names.end() ? std::optional(static_cast<size_t>(found - names.begin())) : std::nullopt;
}

/// The inverse of `unpack`, for a value that may come from another type. It writes over zeros.
class Packer {
 public:
  explicit Packer(Word* words) : words_(words) {}

  bool pack(const Type& type, const Value& value, uint64_t at) const {
    using enum Type::Kind;
    switch (type.kind) {
      case Bool: return value.kind == Value::Kind::Bool && put(at, 1, static_cast<Word>(value.number));
      case Integer:
      case Symmetric:
        return (value.kind == Value::Kind::Integer || value.kind == Value::Kind::Symmetric) &&
               type.values.contains(value.number) &&
               put(at, type.bits, static_cast<Word>(value.number) - static_cast<Word>(type.bias()));
      case Enum: {
        const auto member = value.kind == Value::Kind::Name ? position_of(type.names, value.text) : std::nullopt;
        return member && put(at, type.bits, *member);
      }
      case Optional: return value.kind == Value::Kind::None || pack_present(type, value, at);
      case Record:
        return value.keys != nullptr && pack_named(type.names, value, [&](size_t i, const Value& field) {
                 return pack(*type.parts[i], field, at + type.offsets[i]);
               });
      case Variant: return pack_variant(type, value, at);
      case Array:
      case List: return type.is_sorted() ? pack_sorted(type, value, at) : pack_elements(type, value, at);
      case Set: return pack_set(type, value, at);
      case Union:
      case Multiset:
      case Nothing: break;
    }
    return false;
  }

 private:
  bool put(uint64_t at, uint64_t width, Word field) const {
    set_bits(words_, at, width, field);
    return true;
  }

  template <class Pack>
  static bool pack_named(const std::vector<std::string>& names, const Value& value, const Pack& pack_part) {
    if (names.size() != value.items.size()) return false;
    for (size_t i = 0; i < names.size(); ++i) {
      const auto given = position_of(*value.keys, names[i]);
      if (!given || !pack_part(i, value.items[*given])) return false;
    }
    return true;
  }

  bool pack_present(const Type& type, const Value& value, uint64_t at) const {
    if (!type.is_dense_optional()) return type.bits > 0 && put(at, 1, 1) && pack(*type.element, value, at + 1);
    Word code = 0;
    return Packer(&code).pack(*type.element, value, 0) && put(at, type.bits, code + 1);
  }

  bool pack_variant(const Type& type, const Value& value, uint64_t at) const {
    const bool has_fields = value.keys != nullptr && value.items.size() == 1;
    if (!has_fields && value.kind != Value::Kind::Name) return false;
    const auto member = position_of(type.names, has_fields ? value.keys->front() : value.text);
    if (!member || type.parts[*member]->parts.empty() == has_fields) return false;
    put(at, type.header_bits(), *member);
    return !has_fields || pack(*type.parts[*member], value.items[0], at + type.header_bits());
  }

  bool pack_elements(const Type& type, const Value& value, uint64_t at) const {
    const auto pack_element = [&](size_t i, const Value& element) {
      return pack(*type.element, element, at + type.header_bits() + (i * type.stride()));
    };
    if (value.keys != nullptr) return has_named_positions(type) && pack_named(type.index->names, value, pack_element);
    const size_t length = value.items.size();
    if (value.kind != Value::Kind::List && value.kind != Value::Kind::Array) return false;
    if (type.is(Type::Kind::Array) ? length != type.length : length > type.length) return false;
    for (size_t i = 0; i < length; ++i) {
      if (!pack_element(i, value.items[i])) return false;
    }
    return put(at, type.header_bits(), length);
  }

  bool pack_sorted(const Type& type, const Value& value, uint64_t at) const {
    if (value.kind != Value::Kind::Set || value.items.size() > type.length) return false;
    std::vector<std::vector<Word>> members;
    for (const Value& item : value.items) {
      if (!Packer(members.emplace_back(words_for(type.element->bits)).data()).pack(*type.element, item, 0))
        return false;
    }
    std::ranges::sort(members,
                      [&](const auto& a, const auto& b) { return type.order->is_less(a.data(), 0, b.data(), 0); });
    if (!type.is_bag() && std::ranges::adjacent_find(members) != members.end()) return false;
    for (size_t i = 0; i < members.size(); ++i)
      copy_bits(words_, at + type.header_bits() + (i * type.stride()), members[i].data(), 0, type.element->bits);
    return put(at, type.header_bits(), members.size());
  }

  bool pack_set(const Type& type, const Value& value, uint64_t at) const {
    if (value.kind != Value::Kind::Set) return false;
    for (const Value& item : value.items) {
      const std::optional<uint64_t> rank = rank_in(*type.element, item);
      if (!rank || get_bits(words_, at + *rank, 1) != 0) return false;
      put(at + *rank, 1, 1);
    }
    return true;
  }

  /// The type is that of a set's elements, so it has few values.
  static std::optional<uint64_t> rank_in(const Type& type, const Value& value) {
    if (Word code = 0; type.packs_as_rank())
      return Packer(&code).pack(type, value, 0) ? std::optional(code) : std::nullopt;
    const std::string wanted = canonical_text(value);
    for (uint64_t rank = 0; rank < type.count; ++rank) {
      if (canonical_text(value_at_rank(type, rank)) == wanted) return rank;
    }
    return std::nullopt;
  }

  Word* words_;
};

}  // namespace

std::string canonical_text(const Value& value) {
  switch (value.kind) {
    case Value::Kind::None: return "?";
    case Value::Kind::Bool: return value.number != 0 ? "T" : "F";
    case Value::Kind::Integer:
    case Value::Kind::Symmetric: return std::to_string(value.number);
    case Value::Kind::Name:
    case Value::Kind::Text: return std::to_string(value.text.size()) + "'" + value.text;
    case Value::Kind::List:
    case Value::Kind::Array:
    case Value::Kind::Set:
    case Value::Kind::Variant:
    case Value::Kind::Record: break;
  }
  std::vector<std::string> items;
  for (size_t i = 0; i < value.items.size(); ++i) {
    items.push_back((value.keys != nullptr ? (*value.keys)[i] + ":" : "") + canonical_text(value.items[i]));
  }
  if (value.keys != nullptr || value.kind == Value::Kind::Set) std::ranges::sort(items);
  return (value.kind == Value::Kind::Set ? "{" : "[") + join(items, ",") + "]";
}

bool packed_alike(const Type* a, const Type* b) {
  if (a == nullptr || b == nullptr || a == b) return a == b;
  return a->kind == b->kind && a->values == b->values && a->names == b->names && a->length == b->length &&
         a->is_sorted() == b->is_sorted() && a->is_bag() == b->is_bag() && packed_alike(a->index, b->index) &&
         packed_alike(a->element, b->element) && std::ranges::equal(a->parts, b->parts, packed_alike);
}

bool may_mean_the_same(const Type& a, const Type& b) {
  const Type& x = *a.required();
  const Type& y = *b.required();
  if (x.is(Type::Kind::Nothing)) return !a.is(Type::Kind::Optional) || b.is(Type::Kind::Optional);
  if (x.has_members() && y.has_members()) return std::ranges::find_first_of(x.names, y.names) != x.names.end();
  if ((is_sequence(x) && is_sequence(y)) || (x.is_unordered() && y.is_unordered()))
    return may_mean_the_same(*x.element, *y.element);
  if (!x.is(Type::Kind::Record) || !y.is(Type::Kind::Record))
    return (is_numbered(x) && is_numbered(y)) || (x.is(Type::Kind::Bool) && y.is(Type::Kind::Bool));
  for (size_t i = 0; i < x.names.size(); ++i) {
    const auto other = position_of(y.names, x.names[i]);
    if (!other || !may_mean_the_same(*x.parts[i], *y.parts[*other])) return false;
  }
  return x.names.size() == y.names.size();
}

std::vector<uint32_t> match_values(const Parameter& from, const Parameter& to) {
  std::unordered_map<std::string, uint32_t> ranks;
  for (uint32_t rank = 0; rank < to.size; ++rank) ranks.emplace(canonical_text(to.value(rank)), rank);
  std::vector<uint32_t> matches(from.size, no_rank);
  for (uint32_t rank = 0; rank < from.size; ++rank) {
    if (const auto found = ranks.find(canonical_text(from.value(rank))); found != ranks.end())
      matches[rank] = found->second;
  }
  return matches;
}

std::vector<size_t> match_arguments(const Action& from, const Action& to) {
  const std::vector<const Variable*>& given = from.effect->parameters;
  std::vector<size_t> by_name;
  for (const Variable* parameter : to.effect->parameters) {
    if (parameter->is_choice) continue;
    by_name.push_back(static_cast<size_t>(std::ranges::find(given, parameter->name, &Variable::name) - given.begin()));
  }
  std::vector<size_t> positions(by_name.size());
  std::iota(positions.begin(), positions.end(), 0);
  return std::ranges::is_permutation(by_name, positions) ? by_name : positions;
}

ValueTranslation::ValueTranslation(const Type& from, const Type& to) : from_(&from), to_(&to) {
  if (packed_alike(&from, &to)) {
    method_ = Method::Bits;
  } else if (is_numbered(from) && is_numbered(to)) {
    method_ = Method::Integers;
  } else if (is_sequence(from) && is_sequence(to) &&
             (!has_named_positions(from) || packed_alike(from.index, to.index))) {
    method_ = Method::Elements;
    element_ = std::make_unique<ValueTranslation>(*from.element, *to.element);
  } else if (from.bits + to.bits < 63) {
    known_ = std::vector<std::atomic<Word>>(size_t{1} << translation_cache_bits);
  }
}

bool ValueTranslation::apply(const Word* source, uint64_t source_offset, Word* target, uint64_t target_offset) const {
  switch (method_) {
    case Method::Bits: copy_bits(target, target_offset, source, source_offset, to_->bits); return true;
    case Method::Integers: {
      const Word number = get_bits(source, source_offset, from_->bits) + static_cast<Word>(from_->bias());
      if (!to_->values.contains(static_cast<int64_t>(number))) return false;
      set_bits(target, target_offset, to_->bits, number - static_cast<Word>(to_->bias()));
      return true;
    }
    case Method::Elements: {
      const bool is_array = from_->is(Type::Kind::Array);
      const uint64_t length = is_array ? from_->length : get_bits(source, source_offset, from_->header_bits());
      if (to_->is(Type::Kind::Array) ? length != to_->length : length > to_->length) return false;
      set_bits(target, target_offset, to_->header_bits(), length);
      for (uint64_t i = 0; i < length; ++i) {
        if (!element_->apply(source, source_offset + from_->header_bits() + (i * from_->stride()), target,
                             target_offset + to_->header_bits() + (i * to_->stride())))
          return false;
      }
      return true;
    }
    case Method::Unpacked: break;
  }
  const auto repack = [&] { return Packer(target).pack(*to_, unpack(*from_, source, source_offset), target_offset); };
  if (known_.empty()) return repack();
  // The bit above the value tells a zero from an empty slot.
  const Word key = (Word{1} << from_->bits) | get_bits(source, source_offset, from_->bits);
  std::atomic<Word>& slot = known_[fibonacci_hash(key, translation_cache_bits)];
  if (const Word entry = slot.load(std::memory_order_relaxed); entry >> to_->bits == key) {
    set_bits(target, target_offset, to_->bits, entry & low_bits(to_->bits));
    return true;
  }
  if (!repack()) return false;
  slot.store((key << to_->bits) | get_bits(target, target_offset, to_->bits), std::memory_order_relaxed);
  return true;
}

}  // namespace vervet::ir
