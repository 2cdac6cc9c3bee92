// Reports for people.
#pragma once

#include <ostream>

#include "report/palette.hpp"
#include "system/shown_trace.hpp"
#include "verify/check/check.hpp"

namespace vervet {

/// The lines of `text`, each safe to show.
std::vector<std::string> printable_lines(const std::string& text);
/// `severity` is "error" or "warning".
void write_diagnostic(std::ostream& out, const Diagnostic& diagnostic, std::string_view severity, Palette palette = {});

/// What a step did: all of the state for a start, and otherwise what changed since `before`.
std::vector<std::string> describe_effects(const ShownStep& step, const std::optional<Value>& before);
/// A line for each step. Past `most_steps`, the middle is left out.
void write_trace(std::ostream& out, const ShownTrace& trace, Palette palette = {}, size_t most_steps = 1000);

/// Whether it is violated, and was not expected to be.
bool is_surprise(const PropertyResult& property);
/// A property's heading, trace and notes.
void write_evidence(std::ostream& out, const System& system, const PropertyResult& property, Palette palette = {});
/// What follows the violations, which are shown as they are found: witnesses, the table of verdicts and the counts.
void write_summary(std::ostream& out, const System& system, const CheckResult& result, Palette palette = {});
/// The violations, then the summary.
void write_text(std::ostream& out, const System& system, const CheckResult& result, Palette palette = {});

}  // namespace vervet
