// What `vervet check` found in any number of files, and the writers of its reports.
#pragma once

#include <memory>
#include <ostream>

#include "report/commands/branch_coverage.hpp"
#include "report/conditions.hpp"
#include "report/palette.hpp"
#include "verify/check/check.hpp"

namespace vervet {

class JsonWriter;

struct CheckedFile {
  std::string path;
  /// The traces in the result are runs of this system.
  std::shared_ptr<const System> system;
  CheckResult result;
  /// Why the file is not a valid model. It then has no result.
  std::vector<Diagnostic> errors;
  /// Why the file was not checked. It then has no result either.
  std::string skipped;
  std::optional<BranchCoverage> branches;

  bool has_result() const { return errors.empty() && skipped.empty(); }
  /// The name of its result, or "error" or "skipped".
  std::string_view status() const;
  /// Where the property is declared. For `errors` and `deadlock`, it is where the run ends.
  Location place_of(const PropertyResult& property) const;
  /// The property's trace and notes, as the text report shows them.
  std::string evidence_for(const PropertyResult& property, size_t most_steps) const;
};

struct CheckReport {
  std::vector<CheckedFile> files;
  Conditions conditions;
  /// Whether a folder or several files were named. The report is then a list, even if that has one entry.
  bool is_list = false;

  /// The worst result, or nothing if a file is not a valid model.
  std::optional<Result> result() const;
  /// The name of the result, or "error".
  std::string_view status() const;
  int exit_code() const;
  /// As in "3 files (1 not checked), 12 properties, 1 failed".
  std::string tally() const;
};

/// One line that says why the property has its outcome.
std::string describe_outcome(const PropertyResult& property);

/// The command line prints each violation with this as soon as it is found, and ends with `write_summary`.
void write_violation(std::ostream& out, const CheckReport& report, const CheckedFile& file,
                     const PropertyResult& property, Palette palette);
void write_summary(std::ostream& out, const CheckReport& report, Palette palette);
/// The errors, the violations and the summary.
void write_text(std::ostream& out, const CheckReport& report);
void write_json(JsonWriter& writer, const CheckReport& report);
void write_junit(std::ostream& out, const CheckReport& report);
void write_sarif(std::ostream& out, const CheckReport& report, std::string_view tool_version);
void write_markdown(std::ostream& out, const CheckReport& report);

}  // namespace vervet
