#include "report/seed_list.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet {

void write_text(std::ostream& out, std::span<const SeedRecord> records) {
  if (records.empty()) out << "no test has run yet\n";
  for (const SeedRecord& record : records) {
    out << printable(fmt::format("{}  {:<10}  {:>10}  {}{}", record.time, record.result, record.seed,
                                 shell_command(record.command),
                                 record.model_changed ? "  # the model has changed since" : ""))
        << '\n';
  }
}

void write_json(std::ostream& out, std::span<const SeedRecord> records) {
  JsonWriter writer(out);
  writer.begin_object();
  writer.key("runs").begin_array();
  for (const SeedRecord& record : records) {
    writer.value(boost::json::object{{"seed", record.seed},
                                     {"result", record.result},
                                     {"time", record.time},
                                     {"folder", record.folder},
                                     {"model", record.files.empty() ? "" : record.files[0]},
                                     {"model_changed", record.model_changed},
                                     {"command", shell_command(record.command)}});
  }
  writer.end();
  writer.end();
  out << '\n';
}

}  // namespace vervet
