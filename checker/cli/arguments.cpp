#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <array>

#include "support/source.hpp"

namespace vervet::cli {

std::string to_string(Format format) {
  constexpr std::array names{"text",    "json",    "junit",   "sarif",   "markdown",    "html",     "dot",
                             "mermaid", "doctest", "fixture", "summary", "graphwalker", "altwalker"};
  return names.at(static_cast<size_t>(format));
}

Conditions conditions_of(const Arguments& arguments) {
  Conditions conditions = model_file::conditions_from(arguments);
  conditions.old_defines = arguments.old_defines;
  conditions.new_defines = arguments.new_defines;
  conditions.properties = arguments.properties;
  conditions.deadlock_off = !arguments.deadlock;
  return conditions;
}

void refuse_together(const Arguments& arguments, const std::string& one, const std::string& other,
                     std::string_view reason) {
  const bool has_one = !arguments.typed.at(one).empty();
  const bool has_other = !arguments.typed.at(other).empty();
  if (has_one && has_other) throw InputError(fmt::format("--{} and --{} do not work together: {}", one, other, reason));
}

}  // namespace vervet::cli
