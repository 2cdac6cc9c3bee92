#include "testing/process/id_matching.hpp"

#include <algorithm>
#include <numeric>

#include "testing/process/json_matching.hpp"

namespace vervet::testing::process {
namespace {

const Value* start_of_item(const Comparison& whole, size_t index) {
  const bool has_fixed_parts =
      whole.expected->kind == Value::Kind::Array || whole.expected->kind == Value::Kind::Record;
  const bool is_known = whole.start != nullptr && whole.start->items.size() == whole.expected->items.size();
  return has_fixed_parts && is_known ? &whole.start->items[index] : nullptr;
}

/// A copy of this is one branch of the search.
class Unifier {
 public:
  Unifier(std::vector<Comparison> comparisons, IdTable ids) : pending_(std::move(comparisons)), ids_(std::move(ids)) {}

  std::optional<IdTable> solve() {
    // What leaves no choice goes first, as its ids narrow the choices.
    while (!pending_.empty()) {
      const Comparison next = pending_.back();
      pending_.pop_back();
      if (!decompose(next)) return std::nullopt;
    }
    if (pairings_.empty()) return std::move(ids_);
    Pairing& pairing = pairings_.back();
    if (!pairing.entries.empty()) return is_opaque(*pairing.whole.expected) ? pair_entry() : pair_element();
    if (!std::ranges::all_of(pairing.items, [&](uint32_t item) { return may_be_left_out(pairing.whole, item); }))
      return std::nullopt;
    pairings_.pop_back();
    return solve();
  }

 private:
  /// A set, or an array that ids index, with what is not yet paired on each side.
  struct Pairing {
    Comparison whole;
    std::vector<uint32_t> items;
    std::vector<std::pair<std::string, const boost::json::value*>> entries;
  };

  bool decompose(const Comparison& whole) {
    const Value& value = *whole.expected;
    if (!has_ids(value)) return matches(value, *whole.actual);
    if (value.kind == Value::Kind::Symmetric) {
      const std::optional<Value> id = id_in(*whole.actual);
      return id && ids_.bind({value.symmetric_type, static_cast<uint32_t>(value.number)}, *id);
    }
    const boost::json::object* fields = whole.actual->if_object();
    const boost::json::array* items = whole.actual->if_array();
    const bool has_as_many = value.keys != nullptr ? fields != nullptr && fields->size() == value.items.size()
                                                   : items != nullptr && items->size() == value.items.size();
    if (!has_as_many && !(is_opaque(value) && fields != nullptr)) return false;
    if (is_opaque(value) || value.kind == Value::Kind::Set) {
      Pairing& pairing = pairings_.emplace_back(Pairing{whole, std::vector<uint32_t>(value.items.size())});
      std::iota(pairing.items.begin(), pairing.items.end(), 0U);
      if (fields != nullptr) {
        for (const auto& entry : *fields) pairing.entries.emplace_back(entry.key(), &entry.value());
      } else {
        // The trace of a check or a walk has indices for ids.
        for (const auto& item : *items) pairing.entries.emplace_back(std::to_string(pairing.entries.size()), &item);
      }
      return true;
    }
    for (size_t i = 0; i < value.items.size(); ++i) {
      const boost::json::value* part = fields != nullptr ? fields->if_contains((*value.keys)[i]) : &(*items)[i];
      if (part == nullptr) return false;
      pending_.push_back({&value.items[i], part, start_of_item(whole, i)});
    }
    return true;
  }

  /// The branch in which the last entry of the last pairing is this item.
  Unifier branch(uint32_t item) const {
    Unifier next = *this;
    Pairing& pairing = next.pairings_.back();
    next.pending_.push_back(
        {&pairing.whole.expected->items[item], pairing.entries.back().second, start_of_item(pairing.whole, item)});
    pairing.entries.pop_back();
    std::erase(pairing.items, item);
    return next;
  }

  std::optional<IdTable> pair_element() const {
    const Pairing& pairing = pairings_.back();
    const Value* tried = nullptr;
    for (const uint32_t item : pairing.items) {
      // The copies in a bag are next to each other.
      const Value& element = pairing.whole.expected->items[item];
      if (tried != nullptr && *tried == element) continue;
      tried = &element;
      if (std::optional<IdTable> found = branch(item).solve()) return found;
    }
    return std::nullopt;
  }

  std::optional<IdTable> pair_entry() {
    Pairing& pairing = pairings_.back();
    const SymmetricType& type = *pairing.whole.expected->symmetric_type;
    const auto is_live = [&](const std::string& key) {
      const std::optional<Member> member = ids_.member_for(type, key);
      return member && ids_.use_of(*member) == IdTable::Use::Live;
    };
    const Value* unused = start_of_item(pairing.whole, 0);
    const size_t dropped = std::erase_if(pairing.entries, [&](const auto& entry) {
      return unused != nullptr && !is_live(entry.first) && Unifier({{unused, entry.second, unused}}, ids_).solve();
    });
    if (dropped > 0) return solve();
    for (const uint32_t item : pairing.items) {
      const std::string& key = pairing.entries.back().first;
      if (is_live(key) && ids_.key_for({&type, item}) != key) continue;
      Unifier next = branch(item);
      if (!next.ids_.bind({&type, item}, Value::string(key))) continue;
      if (std::optional<IdTable> found = next.solve()) return found;
    }
    return std::nullopt;
  }

  bool may_be_left_out(const Comparison& array, uint32_t item) const {
    if (const Value* start = start_of_item(array, item)) return array.expected->items[item] == *start;
    return ids_.use_of({array.expected->symmetric_type, item}) != IdTable::Use::Live;
  }

  std::vector<Comparison> pending_;
  std::vector<Pairing> pairings_;
  IdTable ids_;
};

}  // namespace

bool has_ids(const Value& value) { return is_opaque(value) || std::ranges::any_of(value.items, has_ids); }

std::optional<Value> id_in(const boost::json::value& json) {
  if (json.is_string()) return Value::string(std::string(json.get_string()));
  const std::optional<int64_t> number = whole_number(json);
  return number ? std::optional(Value::integer(*number)) : std::nullopt;
}

bool match_and_bind(std::vector<Comparison> comparisons, IdTable& ids) {
  std::optional<IdTable> bound = Unifier(std::move(comparisons), ids).solve();
  if (bound) ids = std::move(*bound);
  return bound.has_value();
}

}  // namespace vervet::testing::process
