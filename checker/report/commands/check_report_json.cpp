// The JSON report of `vervet check`. For a folder or several files, it lists the report of each.
#include "report/commands/check_report.hpp"
#include "report/json.hpp"

namespace vervet {
namespace {

boost::json::object unchecked_file_to_json(const CheckedFile& file) {
  boost::json::object entry{{"file", json_text(file.path)}, {"result", file.status()}};
  if (!file.skipped.empty()) entry["reason"] = json_text(file.skipped);
  boost::json::array& errors = entry["errors"].emplace_array();
  for (const Diagnostic& error : file.errors) {
    errors.push_back({{"file", json_text(error.where.file)},
                      {"line", error.where.line},
                      {"column", error.where.column},
                      {"message", json_text(error.message)}});
  }
  return entry;
}

}  // namespace

void write_json(JsonWriter& writer, const CheckReport& report) {
  const auto write_result = [&](const CheckedFile& file, boost::json::object first_members) {
    if (file.branches) first_members["branches"] = coverage_to_json(*file.branches);
    write_json(writer, file.system.get(), file.result, report.conditions, first_members);
  };
  if (!report.is_list) return write_result(report.files[0], {});
  writer.begin_object({{"result", report.status()}, {"conditions", conditions_to_json(report.conditions)}});
  writer.key("files").begin_array();
  for (const CheckedFile& file : report.files) {
    if (file.has_result()) {
      write_result(file, {{"file", json_text(file.path)}});
    } else {
      writer.value(unchecked_file_to_json(file));
    }
  }
  writer.end();
  writer.end();
}

}  // namespace vervet
