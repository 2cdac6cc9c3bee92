// Which id of the program each member of an `opaque` type stands for, at one moment of a run.
#pragma once

#include <map>

#include "system/shown_trace.hpp"

namespace vervet::testing {

/// One value of a symmetric type.
struct Member {
  const SymmetricType* type = nullptr;
  uint32_t index = 0;

  auto operator<=>(const Member&) const = default;
};

/// Whether the value is a member of an opaque type, or an array that one indexes.
inline bool is_opaque(const Value& value) { return value.symmetric_type != nullptr && value.symmetric_type->is_opaque; }
/// Adds the members of opaque types that are parts of the value. The indices of an array are not.
void add_members(const Value& value, std::vector<Member>& members);
/// Whether nothing in the state tells the member from a new one: it is no part of the state, and its array entries are
/// those of `start`.
bool is_unused(const Value& state, const Value* start, Member member);
/// An id is a string or a number. As the key of an object, both are this text.
std::string key_of(const Value& id);

class IdTable {
 public:
  enum class Use : uint8_t {
    Unbound,
    Live,
    Finished,  // it keeps its id, so that a stale one can be sent, but may take a new one
  };

  Use use_of(Member member) const { return column(*member.type).uses[member.index]; }
  const Value& id_of(Member member) const { return column(*member.type).ids[member.index]; }
  const std::string& key_for(Member member) const { return column(*member.type).keys[member.index]; }
  std::optional<Member> member_for(const SymmetricType& type, std::string_view key) const;
  std::vector<Member> members_that_are(Use use) const;

  /// Makes the member live with this id. Returns false if it is live with another, or another member is with this one.
  bool bind(Member member, Value id);
  /// The member must have an id.
  void set_use(Member member, Use use) { column(*member.type).uses[member.index] = use; }

  /// Members become their ids, and an array gets those as its keys. The result points into this table.
  void rewrite(Value& value) const;
  void rewrite(ShownStep& step) const;

 private:
  /// A member without an id has its own name there.
  struct Column {
    std::vector<Value> ids;
    std::vector<std::string> keys;
    std::vector<Use> uses;
  };

  Column& column(const SymmetricType& type) const;

  mutable std::map<const SymmetricType*, Column> columns_;
};

}  // namespace vervet::testing
