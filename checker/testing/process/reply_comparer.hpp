// Holds a program's replies against the model.
#pragma once

#include <boost/json/object.hpp>
#include <memory>

#include "system/concrete_values.hpp"
#include "system/projection.hpp"
#include "testing/system_under_test.hpp"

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

  /// Throws TestFailure. The reply has a `state` that is an object.
  void compare(const boost::json::object& reply, const Expectation& expected);
  /// Whether `compare` would pass.
  bool agrees(const boost::json::object& reply, const Expectation& expected);

  std::vector<std::string> never_compared() const;
  /// Why a `def` that the program reports could not be compared, if there was a state where it could not.
  const std::optional<std::string>& undecided() const { return undecided_; }

 private:
  /// A name that the program reports: a variable, or else a `def`.
  struct Field {
    std::string name;
    size_t variable = 0;
    std::shared_ptr<Projection> projection;
  };

  void learn_fields(const boost::json::object& reply);
  Value expected_variables(const Expectation& expected) const;
  /// Returns null where the field is an error in the model. The value is valid until the next call.
  const Value* expected_value(const Field& field, const Value& variables, const Word* state);
  Value expected_result(const Expectation& expected) const;
  [[noreturn]] void fail_with_differences(const boost::json::object& reply, const Expectation& expected,
                                          const Value& variables);

  const System& system_;
  std::vector<Observable> observables_;
  const ConcreteValues& concrete_;
  const std::atomic<bool>& stop_;
  std::vector<std::string> variables_;
  std::optional<std::vector<Field>> fields_;
  std::vector<Word> image_;
  Value computed_;
  std::optional<std::string> undecided_;
};

/// Throws TestFailure for a line that breaks the protocol.
[[noreturn]] void reject_reply(std::string message, const boost::json::object& reply = {});

}  // namespace vervet::testing::process
