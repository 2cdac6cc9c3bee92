// Converts the library's public types and the user's exceptions to those of the engines, and back.
#pragma once

#include <sstream>
#include <vervet/check.hpp>

#include "support/budget.hpp"
#include "system/verdict.hpp"

namespace vervet::api::detail {

Location location_of(const std::source_location& where);
inline Result result_from(vervet::Result result) { return static_cast<Result>(result); }
vervet::Limits limits_from(const Limits& limits);
std::vector<Parameter> parameters_from(const ParameterSpecs& specs);

// These two are for use inside a catch block. Running out of memory is no fault of the user's code, so both rethrow it.
void rethrow_if_out_of_memory();
/// Describes what the user's code threw. It is placed at `where`, unless it carries a place of its own.
Fault current_fault(const Location& where);

/// Wraps a value that is not a record in a record whose only field is "state".
Value as_record(Value value);

template <class Write>
std::string written_by(const Write& write) {
  std::ostringstream out;
  write(out);
  return std::move(out).str();
}

/// Runs `work`, and turns an engine's InputError into Misuse.
template <class Work>
auto as_library(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    const std::string& hint = error.diagnostics()[0].hint;
    throw Misuse(error.what() + (hint.empty() ? "" : ": " + hint));
  }
}

}  // namespace vervet::api::detail
