// One line of a log, and the names in it.
#pragma once

#include <boost/json/value.hpp>

#include "codegen/compiled_model.hpp"

namespace vervet::testing {

/// Its pointers lead into the line's JSON, and are null for what the line leaves out.
struct LogLine {
  enum class Kind : uint8_t { Step, Reset, Observe, Close };

  /// Throws InputError, without a place, unless the line is well formed.
  explicit LogLine(boost::json::object& json);

  const boost::json::value* argument(std::string_view parameter) const;
  /// Appends bytes that are equal only for lines that mean the same.
  void append_key(std::string& key) const;

  Kind kind = Kind::Step;
  /// The name of the action, or of the start if it is given.
  std::string_view name;
  boost::json::object* args = nullptr;
  boost::json::object* observed = nullptr;
  boost::json::object* state = nullptr;
  boost::json::value* returns = nullptr;
  bool refused = false;
};

/// What a line's names stand for in a model. Its functions throw InputError for a name that the model lacks.
class LogNames {
 public:
  /// A variable, or else a `def`.
  struct Field {
    const ir::Type* type = nullptr;
    /// The first bit of a variable.
    uint64_t offset = 0;
    const ir::Function* def = nullptr;
  };

  explicit LogNames(const codegen::CompiledModel& system);

  /// The indices of the signature's actions that a Step or a Reset may mean.
  const std::vector<size_t>& actions(const LogLine& line) const;
  const ir::Action& code_of(size_t action) const;
  const ir::Type& parameter_type(size_t action, std::string_view name) const;
  const Field& field(std::string_view name) const;

 private:
  const codegen::CompiledModel& system_;
  std::map<std::string, std::vector<size_t>, std::less<>> actions_;
  std::map<std::string, std::vector<size_t>, std::less<>> starts_;
  std::map<std::string, Field, std::less<>> fields_;
};

}  // namespace vervet::testing
