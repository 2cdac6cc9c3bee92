#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "report/seed_list.hpp"

namespace vervet::cli {
namespace {

int run_seeds(const Arguments& arguments) {
  if (!arguments.files.empty())
    throw InputError(fmt::format("seeds takes no file, and found '{}'", arguments.files[0]));
  const Output output(arguments);
  std::vector<SeedRecord> records = read_seed_log(print_warning);
  const uint64_t shown = std::min<uint64_t>(records.size(), arguments.last.value_or(records.size()));
  records.erase(records.begin(), records.end() - static_cast<ptrdiff_t>(shown));
  find_changed_models(records);
  output.write([&](std::ostream& out) {
    if (arguments.format == Format::Json) return write_json(out, records);
    write_text(out, records);
  });
  return 0;
}

}  // namespace

Command seeds_command() {
  return {"seeds",
          "[OPTIONS]",
          "list the tests that have run, with the commands that repeat them",
          {"vervet seeds --last 10"},
          {{"last", number(&Arguments::last, 1), "only the latest runs"},
           format_option({Format::Text, Format::Json}, "the form of the list"),
           output_option()},
          run_seeds};
}

}  // namespace vervet::cli
