#include "cli/reporting.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "support/source.hpp"

namespace vervet::cli {

void refuse_unused_defines(const Arguments& arguments, const std::set<std::string>& used) {
  for (const auto& [name, value] : arguments.defines) {
    if (!used.contains(name)) throw InputError(fmt::format("-D {}: none of the models has such a constant", name));
  }
}

void write_text_or_data(const Arguments& arguments, const Output& output,
                        const std::function<void(std::ostream&, Palette)>& text,
                        const std::function<void(std::ostream&)>& data) {
  const bool is_text = arguments.format == Format::Text;
  // A full disk must not cost the printed text, nor a closed pipe the file.
  ErrorLog failures;
  if (!is_text || output.is_file())
    failures.attempt([&] { output.write([&](std::ostream& out) { is_text ? text(out, {}) : data(out); }); });
  if (is_text || output.is_file()) {
    failures.attempt(
        [&] { Output(std::nullopt).write([&](std::ostream& out) { text(out, standard_output_palette()); }); });
  }
  failures.throw_if_failed();
}

}  // namespace vervet::cli
