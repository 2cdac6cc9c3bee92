// The reports of `vervet check` on any number of files.
#pragma once

#include <memory>
#include <ostream>

#include "report/palette.hpp"
#include "verify/check/check.hpp"

namespace vervet {

struct CheckedFile {
  std::string path;
  /// What its traces are runs of.
  std::shared_ptr<const System> system;
  CheckResult result;
  /// Why it is no valid model. It then has no result.
  std::vector<Diagnostic> errors;
  /// Why there was nothing to check in it.
  std::string skipped;

  bool has_result() const { return errors.empty() && skipped.empty(); }
  /// A result's name, "error" or "skipped".
  std::string_view status() const;
  /// The property's own place. For `errors` and `deadlock`, where the run ends.
  Location place_of(const PropertyResult& property) const;
  /// One line on why the property has its outcome.
  std::string message_on(const PropertyResult& property) const;
  /// The trace and notes, as the text report has them.
  std::string evidence_for(const PropertyResult& property, size_t most_steps) const;
};

using CheckedFiles = std::span<const CheckedFile>;

/// "error" if any file is no valid model, and otherwise the worst result.
std::string_view overall_status(CheckedFiles files);
int exit_code(CheckedFiles files);
/// As in "3 files, 12 properties, 1 failed".
std::string tally(CheckedFiles files);
/// As in "specs/oven.vet:3:7: unknown name 'x'".
std::string one_line(const Diagnostic& diagnostic);

/// A row for each file.
void write_table(std::ostream& out, CheckedFiles files, Palette palette = {});
void write_json(std::ostream& out, CheckedFiles files);
void write_junit(std::ostream& out, CheckedFiles files);
void write_sarif(std::ostream& out, CheckedFiles files, std::string_view tool_version);
void write_markdown(std::ostream& out, CheckedFiles files);

}  // namespace vervet
