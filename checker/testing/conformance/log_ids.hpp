// The values that a log has for the members of `as` types. The members are interchangeable, so a value that is new in a
// run takes the first member that has none. After that it takes one which the run has finished with: one that no state
// mentions, and whose array entries are as they were at the start. Nothing can tell such a member from a new one.
#pragma once

#include <boost/json/value.hpp>
#include <deque>

#include "ir/model.hpp"

namespace vervet::testing {

/// Thrown when a run has more values in use than their type has members.
struct TooManyIds : std::exception {
  explicit TooManyIds(const SymmetricType& full) : symmetric_type(&full) {}
  const SymmetricType* symmetric_type;
};

/// The values of one run.
class LogIds {
 public:
  using IsUnused = std::function<bool(const SymmetricType&, uint32_t member)>;

  /// Puts each member's index in place of its value. An array that an `as` type indexes becomes an object with the
  /// indices as its keys. What does not have the form of the type is left alone.
  void translate(boost::json::value& json, const ir::Type& type, uint64_t line, const IsUnused& is_free);
  /// Puts the log's values in place of the members. The result refers to `keys`.
  void restore(Value& value, std::deque<std::vector<std::string>>& keys) const;

 private:
  struct Id {
    std::string text;
    uint64_t last_line = 0;
  };

  uint32_t member_for(const SymmetricType& symmetric_type, std::string_view text, uint64_t line,
                      const IsUnused& is_free);
  void translate_array(boost::json::value& json, const ir::Type& type, uint64_t line, const IsUnused& is_free);

  std::map<const SymmetricType*, std::vector<Id>> ids_;
};

}  // namespace vervet::testing
