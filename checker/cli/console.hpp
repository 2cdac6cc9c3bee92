// The terminal and the signals: colours, the progress line, Ctrl-C.
#pragma once

#include "cli/options.hpp"
#include "report/palette.hpp"
#include "support/budget.hpp"

namespace vervet::cli {

/// Makes a closed pipe, or a file that is too large, an error to report and not the end of the process.
void prepare_console();
/// From now on Ctrl-C, or a request to terminate, only sets this flag. A second one ends the process.
const std::atomic<bool>& catch_interrupts();
/// The file that such an end must not leave behind, or null.
void remove_if_interrupted(const char* path);

Palette standard_output_palette();
/// Throws InputError if anything could not be written.
void flush_standard_output();
void print_errors(const InputError& error);
void print_warning(const Diagnostic& warning);

/// Makes way for other output.
void clear_progress();

/// --max-states, --max-memory and --timeout.
Options limit_options();
/// Also catches interrupts, and shows progress on long runs.
Limits limits_from(const Arguments& arguments);

}  // namespace vervet::cli
