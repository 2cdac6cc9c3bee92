// What became of a property. Every report and the exit code derive from these values.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "system/trace.hpp"

namespace vervet {

/// A run, where there is one to show, and sentences about it.
struct Evidence {
  std::optional<Trace> trace;
  std::vector<std::string> notes;
};

struct Holds : Evidence {};
struct Vacuous {
  std::string why;
};
/// The verdict on a property that holds, and one of whose triggers never happens.
inline Vacuous never_triggered(const Formula& trigger) { return {"its trigger never happens: " + trigger.text}; }
struct Incomplete {
  std::string why;
};
struct Violated : Evidence {};

/// The alternatives are in the order of Result.
using Verdict = std::variant<Holds, Vacuous, Incomplete, Violated>;

inline Result result_of(const Verdict& verdict) { return static_cast<Result>(verdict.index()); }
const Trace* trace_of(const Verdict& verdict);
std::vector<std::string> notes_of(const Verdict& verdict);

}  // namespace vervet
