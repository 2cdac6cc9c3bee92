#include "datum.hpp"

#include <algorithm>
#include <functional>

#include "ir/unpack.hpp"

namespace vervet::test_support {
namespace {

using Kind = ir::Type::Kind;

Datum set_of(const ir::Type& type, const std::function<bool(const Datum&)>& is_member) {
  Datum set;
  if (!type.element->is(Kind::Nothing))
    std::ranges::copy_if(all_values(*type.element), std::back_inserter(set.items), is_member);
  return set;
}

/// Value order, by the rules at the top of ir/type.hpp.
bool comes_before(const ir::Type& type, const Datum& a, const Datum& b) {
  if (a.number != b.number) return a.number < b.number;
  if (type.is(Kind::Set)) {
    const auto less = [&](const Datum& x, const Datum& y) { return comes_before(*type.element, x, y); };
    return std::lexicographical_compare(a.items.rbegin(), a.items.rend(), b.items.rbegin(), b.items.rend(), less);
  }
  if (a.items.size() != b.items.size()) return a.items.size() < b.items.size();
  const ir::Type& whole = type.is(Kind::Variant) ? *type.parts[static_cast<size_t>(a.number)] : type;
  for (size_t i = 0; i < a.items.size(); ++i) {
    if (a.items[i] != b.items[i])
      return comes_before(whole.is(Kind::Record) ? *whole.parts[i] : *whole.element, a.items[i], b.items[i]);
  }
  return false;
}

}  // namespace

Data all_values(const ir::Type& type) {
  Data values;
  for (uint64_t rank = 0; rank < type.count; ++rank) values.push_back(datum_of(type, value_at_rank(type, rank)));
  return values;
}

void require(bool condition) {
  if (!condition) throw ModelError();
}

bool has(const Data& items, const Datum& item) { return std::ranges::find(items, item) != items.end(); }

Data without(Data items, const Data& others) {
  for (const Datum& other : others) {
    if (const auto copy = std::ranges::find(items, other); copy != items.end()) items.erase(copy);
  }
  return items;
}

Datum collection(const ir::Type& type, Data items) {
  if (type.is(Kind::Set)) return set_of(type, [&](const Datum& item) { return has(items, item); });
  if (type.is_sorted()) {
    std::sort(items.begin(), items.end(),
              [&](const Datum& a, const Datum& b) { return comes_before(*type.element, a, b); });
    if (!type.is_bag()) items.erase(std::unique(items.begin(), items.end()), items.end());
  }
  require(!type.is(Kind::List) || items.size() <= type.length);
  return {0, items};
}

Datum convert(const ir::Type& from, const Datum& value, const ir::Type& to) {
  if (&from == &to) return value;
  if (from.is(Kind::Optional) && !to.is(Kind::Optional)) {
    require(!value.items.empty());
    return convert(*from.element, value.items[0], to);
  }
  if (to.is(Kind::Optional) && !from.is(Kind::Optional)) return {0, {convert(from, value, *to.element)}};
  if (to.is_scalar()) {
    require(to.values.contains(value.number));
    return value;
  }
  Data items;
  for (const Datum& item : value.items) items.push_back(convert(*from.element, item, *to.element));
  return collection(to, items);
}

void pack(const ir::Type& type, const Datum& value, Word* words, uint64_t offset) {
  const auto code_of = [](const ir::Type& scalar, const Datum& datum) {
    return static_cast<Word>(datum.number) - static_cast<Word>(scalar.bias());
  };
  if (type.is_scalar()) return set_bits(words, offset, type.bits, code_of(type, value));
  if (type.is_dense_optional())
    return set_bits(words, offset, type.bits, value.items.empty() ? 0 : 1 + code_of(*type.element, value.items[0]));
  if (type.is(Kind::Variant)) {
    set_bits(words, offset, type.header_bits(), static_cast<Word>(value.number));
    return pack(*type.parts[static_cast<size_t>(value.number)], value, words, offset + type.header_bits());
  }
  if (type.is(Kind::Set)) {
    for (const Datum& member : all_values(*type.element))
      set_bits(words, offset++, 1, has(value.items, member) ? 1 : 0);
    return;
  }
  if (type.is(Kind::List) || type.is(Kind::Optional)) {
    set_bits(words, offset, type.header_bits(), value.items.size());
    offset += type.header_bits();
  }
  for (size_t i = 0; i < value.items.size(); ++i) {
    const ir::Type& part = type.is(Kind::Record) ? *type.parts[i] : *type.element;
    pack(part, value.items[i], words, offset);
    offset += part.bits;
  }
}

Datum datum_of(const ir::Type& type, const Value& value) {
  if (type.is(Kind::Optional))
    return value.kind == Value::Kind::None ? Datum{} : Datum{0, {datum_of(*type.element, value)}};
  if (type.is(Kind::Enum)) return {std::ranges::find(type.names, value.text) - type.names.begin()};
  if (type.is(Kind::Variant)) {
    const Value& fields = value.kind == Value::Kind::Name ? value : value.items[0];
    const int64_t member = std::ranges::find(type.names, fields.text) - type.names.begin();
    return {member, datum_of(*type.parts[static_cast<size_t>(member)], fields).items};
  }
  Datum datum{type.is_scalar() ? value.number : 0};
  for (const Value& item : value.items)
    datum.items.push_back(datum_of(type.is(Kind::Record) ? *type.parts[datum.items.size()] : *type.element, item));
  return datum;
}

}  // namespace vervet::test_support
