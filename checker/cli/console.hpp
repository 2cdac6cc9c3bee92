// What the user sees while a command runs: colours, errors, warnings and the progress line.
#pragma once

#include "cli/options.hpp"
#include "report/palette.hpp"
#include "support/budget.hpp"
#include "support/platform/signals.hpp"

namespace vervet::cli {

Palette standard_output_palette();
/// Throws InputError if anything could not be written.
void flush_standard_output();
void print_errors(const InputError& error);
void print_warning(const Diagnostic& warning);

/// Shows a long run's progress. `unit` is what its budget counts.
std::function<void(const Progress&)> progress_line(const char* unit = "state");
/// Erases the progress line, so that other output can follow.
void clear_progress();

Option memory_option();
/// --max-states, --max-memory and --timeout.
Options limit_options();
/// Also catches interrupts, and shows progress on long runs.
Limits limits_from(const Arguments& arguments);
/// The limits for making a report. It gets the rest of the time, or at least the grace time.
Limits limits_for_report(Limits limits);

}  // namespace vervet::cli
