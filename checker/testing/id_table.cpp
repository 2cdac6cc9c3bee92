#include "testing/id_table.hpp"

#include <algorithm>

namespace vervet::testing {

void add_members(const Value& value, std::vector<Member>& members) {
  if (is_opaque(value) && value.kind == Value::Kind::Symmetric)
    members.push_back({value.symmetric_type, static_cast<uint32_t>(value.number)});
  for (const Value& item : value.items) add_members(item, members);
}

bool is_unused(const Value& state, const Value* start, Member member) {
  const bool is_of_the_type = state.symmetric_type == member.type;
  if (state.kind == Value::Kind::Symmetric) return !is_of_the_type || state.number != member.index;
  const bool has_fixed_parts = state.kind == Value::Kind::Array || state.kind == Value::Kind::Record;
  if (!has_fixed_parts || (start != nullptr && start->items.size() != state.items.size())) start = nullptr;
  if (is_of_the_type && (start == nullptr || state.items[member.index] != start->items[member.index])) return false;
  for (size_t i = 0; i < state.items.size(); ++i) {
    if (!is_unused(state.items[i], start != nullptr ? &start->items[i] : nullptr, member)) return false;
  }
  return true;
}

std::string key_of(const Value& id) { return id.kind == Value::Kind::Integer ? std::to_string(id.number) : id.text; }

IdTable::Column& IdTable::column(const SymmetricType& type) const {
  Column& found = columns_[&type];
  for (auto index = static_cast<uint32_t>(found.ids.size()); index < type.size; ++index) {
    found.ids.push_back(Value::name(found.keys.emplace_back(member_of(type, index))));
    found.uses.push_back(Use::Unbound);
  }
  return found;
}

std::optional<Member> IdTable::member_for(const SymmetricType& type, std::string_view key) const {
  const Column& own = column(type);
  for (uint32_t index = 0; index < type.size; ++index) {
    if (own.uses[index] != Use::Unbound && own.keys[index] == key) return Member{&type, index};
  }
  return std::nullopt;
}

std::vector<Member> IdTable::members_that_are(Use use) const {
  std::vector<Member> members;
  for (const auto& [type, own] : columns_) {
    for (uint32_t index = 0; index < type->size; ++index) {
      if (own.uses[index] == use) members.push_back({type, index});
    }
  }
  return members;
}

bool IdTable::bind(Member member, Value id) {
  Column& own = column(*member.type);
  std::string key = key_of(id);
  const std::optional<Member> holder = member_for(*member.type, key);
  if (holder != member && (use_of(member) == Use::Live || (holder && use_of(*holder) == Use::Live))) return false;
  // A number stays a number after it has been seen as a key.
  if (holder && id_of(*holder).kind == Value::Kind::Integer) id = id_of(*holder);
  if (holder && holder != member) {
    // The two are interchangeable, so they swap ids.
    const bool has_id = use_of(member) != Use::Unbound;
    own.ids[holder->index] = has_id ? id_of(member) : Value::name(member_of(*member.type, holder->index));
    own.keys[holder->index] = key_of(id_of(*holder));
    set_use(*holder, use_of(member));
  }
  own.ids[member.index] = std::move(id);
  own.keys[member.index] = std::move(key);
  set_use(member, Use::Live);
  return true;
}

void IdTable::rewrite(Value& value) const {
  if (is_opaque(value) && value.kind == Value::Kind::Symmetric) {
    value = id_of({value.symmetric_type, static_cast<uint32_t>(value.number)});
  } else if (is_opaque(value)) {
    value.keys = &column(*value.symmetric_type).keys;
  }
  for (Value& item : value.items) rewrite(item);
}

void IdTable::rewrite(ShownStep& step) const {
  step.for_each_value([this](Value& value) { rewrite(value); });
}

}  // namespace vervet::testing
