#include <fmt/core.h>

#include <iostream>
#include <iterator>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "frontend/folders.hpp"
#include "frontend/front_end.hpp"
#include "support/file_guard.hpp"
#include "support/platform/output_file.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

/// Returns whether the file was in the style already.
bool format_file(const std::string& path, bool only_checks) {
  const bool is_piped = path == "-";
  const frontend::FrontEnd& front_end = frontend::front_end_for(path);
  if (front_end.format == nullptr)
    throw InputError(Location{path}, fmt::format("{} cannot be formatted", front_end.name), "fmt is for .vet files");
  const std::string text = is_piped ? std::string(std::istreambuf_iterator<char>(std::cin), {}) : read_file(path);
  const std::string result = front_end.format(path, text);
  if (!is_piped) allow_rewriting(path);
  if (only_checks) {
    if (result != text) std::cout << printable(path) << " is not formatted\n";
  } else if (is_piped) {
    std::cout << result;
  } else if (result != text) {
    OutputFile(path).write([&](std::ostream& out) { out << result; });
  }
  return result == text;
}

int run_fmt(const Arguments& arguments) {
  if (arguments.files.empty())
    throw InputError("no model is named", "give .vet files, a folder, or - for standard input");
  bool has_errors = false;
  bool was_formatted = true;
  for (const frontend::Spec& spec : frontend::find_specs(arguments.files)) {
    try {
      if (!spec.errors.empty()) throw InputError(spec.errors);
      if (spec.skipped.empty()) was_formatted &= format_file(spec.paths[0], arguments.only_checks);
    } catch (const InputError& error) {
      print_errors(error);
      has_errors = true;
    }
  }
  flush_standard_output();
  if (has_errors) return bad_usage;
  return arguments.only_checks && !was_formatted ? 1 : 0;
}

}  // namespace

Command fmt_command() {
  return {"fmt",
          "FILE…",
          "rewrite models in the one style",
          {"vervet fmt models/ specs/", "vervet fmt --check models/ specs/"},
          {{"check", flag(&Arguments::only_checks), "change nothing, and exit with 1 if a file would change"}},
          run_fmt};
}

}  // namespace vervet::cli
