// The values that a log has for the members of `as` types. The members are interchangeable, so a value that is new in a
// run takes the first member that has none. After that it takes one which the run has finished with: one that no state
// mentions, and whose array entries are as they were at the start. Nothing can tell such a member from a new one.
#pragma once

#include <boost/container/flat_map.hpp>
#include <boost/json/value.hpp>
#include <deque>

#include "testing/conformance/member_uses.hpp"

namespace vervet::testing {

/// Thrown when a run has more values in use than their type has members.
struct TooManyIds : std::exception {
  explicit TooManyIds(const SymmetricType& full) : symmetric_type(&full) {}
  const SymmetricType* symmetric_type;
};

/// The values of one run.
class LogIds {
 public:
  /// Where the run is when it comes to a line.
  struct Position {
    uint64_t line;
    const SharedSet& set;
    const MemberUses& uses;
  };

  /// Puts each member's index in place of its value. An array that an `as` type indexes becomes an object with the
  /// indices as its keys. What does not have the form of the type is left alone.
  void translate(boost::json::value& json, const ir::Type& type, const Position& position);
  /// Notes the states after a line, as later steps may bring a member into use again unseen.
  void note_states(const Position& position);
  /// Whether a value has taken one member where another, which is not just like it, might have been meant.
  bool has_guessed() const { return has_guessed_; }
  /// Puts the log's values in place of the members. The result refers to `keys`.
  void restore(Value& value, std::deque<std::vector<std::string>>& keys) const;

 private:
  struct Id {
    std::string text;
    /// Comparing this first saves a look at the text of each other id, which is seldom in the processor's cache.
    size_t hash = 0;
    uint64_t last_line = 0;
    /// The states after the last line that had it.
    SharedSet left_in;
  };

  uint32_t member_for(const SymmetricType& symmetric_type, std::string_view text, const Position& position);
  uint32_t free_member(const SymmetricType& symmetric_type, std::span<const Id> ids, const Position& position);
  void translate_array(boost::json::value& json, const ir::Type& type, const Position& position);

  boost::container::flat_map<const SymmetricType*, std::vector<Id>> ids_;
  bool has_guessed_ = false;
};

}  // namespace vervet::testing
