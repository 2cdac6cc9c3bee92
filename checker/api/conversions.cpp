#include "api/conversions.hpp"

#include <fmt/core.h>

#include <boost/core/demangle.hpp>
#include <typeinfo>

namespace vervet::api {
namespace detail {
namespace {

/// This is not a std::exception, so that the code under test does not swallow it.
struct FailedExpectation {
  Fault fault;
};

}  // namespace

void fail(std::string_view message, const std::source_location& where) {
  throw FailedExpectation{{std::string(message), location_of(where)}};
}

void refuse_bit_fields(std::string_view type) {
  throw Misuse(fmt::format("'{0}' has private bit-fields: define vervet_key(const {0}&)", type));
}

Location location_of(const std::source_location& where) { return {where.file_name(), where.line()}; }

vervet::Limits limits_from(const Limits& limits) {
  if (limits.timeout_seconds && !(*limits.timeout_seconds > 0)) throw Misuse("timeout_seconds must be above 0");
  if (limits.max_states == 0U) throw Misuse("max_states must be above 0");
  return {limits.max_states, limits.max_depth, limits.max_memory, limits.timeout_seconds};
}

std::vector<Parameter> parameters_from(const ParameterSpecs& specs) {
  std::vector<Parameter> parameters;
  for (const ParameterSpec& spec : specs) {
    parameters.push_back({.name = spec.name.empty() ? fmt::format("arg{}", parameters.size() + 1) : spec.name,
                          .size = static_cast<uint32_t>(spec.size),
                          .value = [show = spec.show](uint32_t rank) {
                            Value value;
                            show(rank, value);
                            return value;
                          }});
  }
  return parameters;
}

void rethrow_if_out_of_memory() {
  try {
    throw;
  } catch (const std::bad_alloc& error) {
    // A subclass, such as std::bad_array_new_length, is a mistake in the user's code.
    if (typeid(error) == typeid(std::bad_alloc)) throw;
  } catch (...) {
    return;
  }
}

Fault current_fault(const Location& where) {
  rethrow_if_out_of_memory();
  try {
    throw;
  } catch (const FailedExpectation& failed) {
    return failed.fault;
  } catch (const std::exception& error) {
    return {fmt::format("threw {}: {}", boost::core::demangle(typeid(error).name()), error.what()), where};
  } catch (...) {
    return {"threw something that is no std::exception", where};
  }
}

Value as_record(Value value) {
  static const Keys only_key{"state"};
  if (value.kind == Value::Kind::Record) return value;
  return {.kind = Value::Kind::Record, .items = {std::move(value)}, .keys = &only_key};
}

}  // namespace detail

Misuse::Misuse(const std::source_location& where, const std::string& message)
    : std::invalid_argument(where.line() == 0 ? message : to_string(detail::location_of(where)) + ": " + message) {}

int Report::exit_code() const { return vervet::exit_code(static_cast<vervet::Result>(result)); }

std::ostream& operator<<(std::ostream& out, Result result) {
  return out << to_string(static_cast<vervet::Result>(result));
}

// A framework prints a value in the middle of a line.
std::ostream& operator<<(std::ostream& out, const Report& report) { return out << '\n' << report.text; }

}  // namespace vervet::api
