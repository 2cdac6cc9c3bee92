// Where a command's result goes.
#pragma once

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "report/palette.hpp"
#include "support/budget.hpp"
#include "support/platform/output_file.hpp"
#include "system/json_writer.hpp"

namespace vervet::cli {

Option output_option();

/// Tells the file guard about the inputs that the command line names, and about the seed log.
void protect_inputs(const Arguments& arguments);

/// Standard output, or a file. Every command writes through this class, so none can replace one of its inputs.
class Output {
 public:
  /// No path, or "-", means standard output. Throws InputError at once if the file could not be written.
  explicit Output(const std::optional<std::string>& path);
  /// The file of --output.
  explicit Output(const Arguments& arguments);

  bool is_file() const { return file_.has_value(); }
  /// Throws InputError if the file has turned out to be an input.
  void refuse_input() const;
  /// Throws InputError if not everything could be written.
  void write(const std::function<void(std::ostream&)>& contents) const;

 private:
  std::optional<OutputFile> file_;
};

/// Writes a report as one JSON document. A very long trace in it is cut short at the time limit or an interrupt.
template <class Report>
void write_json_report(std::ostream& out, const Report& report, Limits limits) {
  limits.on_progress = nullptr;
  const Budget budget(std::move(limits));
  JsonWriter writer(out, &budget.grace_flag());
  write_json(writer, report);
  out << '\n';
}

/// Writes the format that was asked for. If that goes to a file, the text is printed too.
void write_text_or_data(const Arguments& arguments, const Output& output,
                        const std::function<void(std::ostream&, Palette)>& write_as_text,
                        const std::function<void(std::ostream&)>& write_as_data);

/// The same, for a report whose only other format is JSON. `limits` are those of the work that made it.
template <class Report>
void write_text_or_json(const Arguments& arguments, const Output& output, const Report& report, const Limits& limits) {
  write_text_or_data(
      arguments, output, [&](std::ostream& out, Palette palette) { write_text(out, report, palette); },
      [&](std::ostream& out) { write_json_report(out, report, limits_for_report(limits)); });
}

}  // namespace vervet::cli
