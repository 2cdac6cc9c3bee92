// Holds a program's replies against the model.
#pragma once

#include <boost/json/object.hpp>
#include <memory>

#include "system/concrete_values.hpp"
#include "system/projection.hpp"
#include "testing/invented_ids.hpp"
#include "testing/process/id_matching.hpp"

namespace vervet::testing::process {

/// A `def` that a program may report. It is compiled only if one does.
struct Observable {
  std::string name;
  std::function<std::unique_ptr<Projection>()> projection;
};

class ReplyComparer {
 public:
  ReplyComparer(const System& system, std::vector<Observable> observables, const ConcreteValues& concrete,
                const std::atomic<bool>& stop);

  /// Throws TestFailure. The reply has a `state` that is an object. Its new ids are bound, as far as they fit.
  void compare(const boost::json::object& reply, const Expectation& expected);
  /// Whether `compare` would pass. This binds nothing.
  bool agrees(const boost::json::object& reply, const Expectation& expected);

  /// This is null unless the model has opaque types.
  InventedIds* ids() const { return ids_.get(); }
  std::vector<std::string> never_compared() const;
  /// The values that a reply would have for the state. There are none before the first reply.
  std::optional<std::string> visible_part(const Word* state);
  /// Why a `def` that the program reports could not be compared, if there was a state where it could not.
  const std::optional<std::string>& undecided() const { return undecided_; }

 private:
  /// A name that the program reports: a variable, or else a `def`.
  struct Field {
    std::string name;
    size_t variable = 0;
    std::shared_ptr<Projection> projection;
  };

  /// An observed argument, the result or a field, as the model has it and as the reply does.
  struct Item {
    enum class Kind : uint8_t { Observed, Returns, Field };
    Kind kind;
    std::string name;
    Value expected;
    /// This is null if the reply lacks it.
    const boost::json::value* actual;
    /// What a field was at the start. Only ids need it.
    std::optional<Value> start;

    Comparison comparison() const { return {&expected, actual, start ? &*start : nullptr}; }
  };

  std::vector<Item> items_of(const boost::json::object& reply, const Expectation& expected);
  /// The table with the reply's new ids, if the reply agrees.
  std::optional<IdTable> bind_ids(const boost::json::object& reply, const Expectation& expected);
  void learn_fields(const boost::json::object& reply);
  Value expected_variables(const Expectation& expected) const;
  /// Returns null where the field is an error in the model. The value is valid until the next call.
  const Value* expected_value(const Field& field, const Value& variables, const Word* state);
  Value expected_result(const Expectation& expected) const;
  [[noreturn]] void fail_with_differences(const boost::json::object& reply, const Expectation& expected);

  const System& system_;
  std::vector<Observable> observables_;
  const ConcreteValues& concrete_;
  const std::atomic<bool>& stop_;
  std::unique_ptr<InventedIds> ids_;
  std::vector<std::string> variables_;
  std::optional<std::vector<Field>> fields_;
  std::vector<Word> image_;
  Value computed_;
  std::optional<std::string> undecided_;
};

/// Throws TestFailure for a line that breaks the protocol.
[[noreturn]] void reject_reply(std::string message, const boost::json::object& reply = {});

}  // namespace vervet::testing::process
