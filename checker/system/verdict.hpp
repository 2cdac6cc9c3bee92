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
struct Incomplete {
  std::string why;
};
struct Violated : Evidence {};

/// The alternatives are in the order of Result.
using Verdict = std::variant<Holds, Vacuous, Incomplete, Violated>;

inline Result result_of(const Verdict& verdict) { return static_cast<Result>(verdict.index()); }
/// The verdict on a property that is true, and one of whose triggers never happens.
Vacuous never_triggered(const Formula& trigger);
/// The note for a violation or a witness that stands, although a limit came before its trace was made.
std::string note_on_lost_trace(const std::string& limit);
const Trace* trace_of(const Verdict& verdict);
std::vector<std::string> notes_of(const Verdict& verdict);

}  // namespace vervet
