#include "cli/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "cli/console.hpp"
#include "support/file_guard.hpp"
#include "support/source.hpp"
#include "testing/seed_log.hpp"

namespace vervet::cli {

Option output_option() { return {"output,o", text(&Arguments::output, "FILE"), "write the result to this file"}; }

void protect_inputs(const Arguments& arguments) {
  for (const std::string& file : arguments.files) protect_input(file);
  // Only `walk` may replace the suite that it keeps.
  if (arguments.keep && !arguments.command.empty()) protect_input(*arguments.keep);
  if (arguments.replay) protect_input(*arguments.replay);
  if (!arguments.command.empty()) protect_program(arguments.command);
  protect_input(seed_log_path());
}

Output::Output(const std::optional<std::string>& path) {
  if (path && *path != "-") file_.emplace(*path);
}

Output::Output(const Arguments& arguments) : Output(arguments.output) {
  protect_inputs(arguments);
  if (!is_file() || !arguments.typed.at("format").empty()) return;
  const std::string path = arguments.output.value_or("");
  constexpr std::array endings{".json", ".xml", ".sarif", ".md", ".html", ".svg", ".png", ".cpp"};
  if (std::ranges::count(endings, std::filesystem::path(path).extension()) > 0)
    print_warning(
        {Location{path}, fmt::format("this will be written as {}; --format chooses", to_string(arguments.format))});
}

void Output::refuse_input() const {
  if (file_) file_->refuse_input();
}

void Output::write(const std::function<void(std::ostream&)>& contents) const {
  clear_progress();
  if (file_) return file_->write(contents);
  contents(std::cout);
  flush_standard_output();
}

void write_text_or_data(const Arguments& arguments, const Output& output,
                        const std::function<void(std::ostream&, Palette)>& write_as_text,
                        const std::function<void(std::ostream&)>& write_as_data) {
  const bool is_text = arguments.format == Format::Text;
  const auto write_plain_text = [&](std::ostream& out) { write_as_text(out, {}); };
  const auto print_text = [&](std::ostream& out) { write_as_text(out, standard_output_palette()); };
  // A full disk must not cost the printed text, and a closed pipe must not cost the file.
  ErrorLog failures;
  if (!is_text) failures.attempt([&] { output.write(write_as_data); });
  if (is_text && output.is_file()) failures.attempt([&] { output.write(write_plain_text); });
  if (is_text || output.is_file()) failures.attempt([&] { Output(std::nullopt).write(print_text); });
  failures.throw_if_failed();
}

}  // namespace vervet::cli
