#include <iostream>

#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace vervet::cli {
namespace {

int run_check(const Arguments& arguments) {
  const Output output(arguments);
  const std::string format = arguments.choice("format");
  const auto system = native::compile(load_model(request_for(arguments.files, arguments)));
  CheckOptions options = check_options(arguments);
  const bool prints_text = output.is_file() || format == "text";
  const Palette palette = standard_output_palette();
  if (prints_text) {
    options.on_violation = [&](const PropertyResult& property) {
      clear_progress();
      write_evidence(std::cout, *system, property, palette);
      std::cout.flush();
    };
  }
  const CheckResult result = check_model(*system, options, arguments);
  if (output.is_file() || !prints_text) {
    output.write([&](std::ostream& out) {
      if (format == "text") return write_text(out, *system, result);
      write_json(out, *system, result);
      out << '\n';
    });
  }
  if (prints_text) Output(std::nullopt).write([&](std::ostream& out) { write_summary(out, *system, result, palette); });
  return exit_code(result.result());
}

}  // namespace

Command check_command() {
  Options options{{"format", "text|json", "the form of the report"}, output_option()};
  for (const Options& more : {search_options(), model_options()})
    options.insert(options.end(), more.begin(), more.end());
  return {"check",
          "FILE…",
          "visit every reachable state, and decide each property",
          {"vervet check specs/microwave.vet", "vervet check specs/microwave.vet -D BORROW_BUG=true --format json"},
          std::move(options),
          run_check};
}

}  // namespace vervet::cli
