// What all parts of the library need in order to speak the engines' language.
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

/// Inside a catch block: what user code threw, blamed on `where` unless it knows better. Running out of memory is no
/// fault of that code, and is thrown on.
Fault current_fault(const Location& where);

/// A record, of one field where the value is none itself.
Value as_record(Value value);

template <class Write>
std::string written_by(const Write& write) {
  std::ostringstream out;
  write(out);
  return std::move(out).str();
}

/// Runs `work`, and puts the engines' complaints about input in the terms of the library.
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
