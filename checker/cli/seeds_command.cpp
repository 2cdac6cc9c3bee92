#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <map>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/seed_log.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

int run_seeds(const Arguments& arguments) {
  if (!arguments.files.empty())
    throw InputError(fmt::format("seeds takes no file, and found '{}'", arguments.files[0]));
  const Output output(arguments);
  std::vector<SeedRecord> records = read_seed_log(print_warning);
  const uint64_t shown = std::min<uint64_t>(records.size(), arguments.last.value_or(records.size()));
  records.erase(records.begin(), records.end() - static_cast<ptrdiff_t>(shown));
  std::map<std::vector<std::string>, std::string> fingerprints;
  const auto has_changed = [&](const SeedRecord& record) {
    std::string& present = fingerprints[record.files];
    if (present.empty()) present = fingerprint_of(record.files);
    return !record.files.empty() && present != record.fingerprint;
  };
  output.write([&](std::ostream& out) {
    if (arguments.format == Format::Json) {
      out << "{\"runs\":[";
      for (const SeedRecord& record : records) {
        out << (&record == records.data() ? "\n" : ",\n")
            << boost::json::object{{"seed", record.seed},
                                   {"result", record.result},
                                   {"time", record.time},
                                   {"folder", record.folder},
                                   {"model", record.files.empty() ? "" : record.files[0]},
                                   {"model_changed", has_changed(record)},
                                   {"command", shell_command(record.command)}};
      }
      out << "]}\n";
      return;
    }
    if (records.empty()) out << "no test has run yet\n";
    for (const SeedRecord& record : records) {
      out << printable(fmt::format("{}  {:<10}  {:>10}  {}{}", record.time, record.result, record.seed,
                                   shell_command(record.command),
                                   has_changed(record) ? "  # the model has changed since" : ""))
          << '\n';
    }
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
