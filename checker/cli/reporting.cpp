#include "cli/reporting.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/loading.hpp"

namespace vervet::cli {

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

void refuse_unused_defines(const Arguments& arguments, const std::set<std::string>& used) {
  for (const auto& [name, value] : request_for({}, arguments).defines) {
    if (!used.contains(name)) throw InputError(fmt::format("-D {}: none of the models has such a constant", name));
  }
}

void protect(const std::string& input, const std::string& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing))
    throw InputError(Location{input}, "a report would replace this input");
}

void protect_sources(const ir::Model& model, const Arguments& arguments) {
  for (const std::string& output : arguments.all("output")) {
    for (const SourceFile& source : model.sources) protect(source.path(), output);
  }
}

void write_text_or_data(const Arguments& arguments, const Output& output,
                        const std::function<void(std::ostream&, Palette)>& text,
                        const std::function<void(std::ostream&)>& data) {
  const bool is_text = arguments.choice("format") == "text";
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
