// Reports for people.
#pragma once

#include <functional>
#include <ostream>

#include "report/conditions.hpp"
#include "report/palette.hpp"
#include "system/shown_trace.hpp"
#include "verify/check/check.hpp"

namespace vervet {

/// The lines of `text`, each safe to show.
std::vector<std::string> printable_lines(const std::string& text);
/// `severity` is "error" or "warning".
void write_diagnostic(std::ostream& out, const Diagnostic& diagnostic, std::string_view severity, Palette palette = {});
/// As in "specs/oven.vet:3:7: unknown name 'x'".
std::string one_line(const Diagnostic& diagnostic);

/// What a step did: all of the state for a start, and otherwise what changed since `before`.
std::vector<std::string> describe_effects(const ShownStep& step, const std::optional<Value>& before);
/// Calls `visit(position, step, before)` for each step, but leaves out the middle of a trace that is longer than
/// `most_steps`, apart from the start of its loop. There is no state before the start, nor before a step after a gap.
void for_each_in_excerpt(const ShownTrace& trace, size_t most_steps,
                         const std::function<void(size_t, const ShownStep&, const std::optional<Value>&)>& visit);
/// Writes a line for each step of that excerpt.
void write_trace(std::ostream& out, const ShownTrace& trace, Palette palette = {}, size_t most_steps = 1000);

/// Writes the sentences that follow a trace.
void write_notes(std::ostream& out, const std::vector<std::string>& notes);

bool is_unexpected_violation(const PropertyResult& property);
/// As in "12 states, 30 transitions, depth 4", or the steps and runs of a simulation.
std::string counts_of(const CheckResult& result);
/// A property's heading, trace and notes.
void write_evidence(std::ostream& out, const System& system, const PropertyResult& property, Palette palette = {});
/// Writes the witnesses, the table of verdicts and the counts. Violations come before these, as they are found.
void write_summary(std::ostream& out, const System& system, const CheckResult& result,
                   const Conditions& conditions = {}, Palette palette = {});
/// The violations, then the summary.
void write_text(std::ostream& out, const System& system, const CheckResult& result, const Conditions& conditions = {},
                Palette palette = {});

}  // namespace vervet
