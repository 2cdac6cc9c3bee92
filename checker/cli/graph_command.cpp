#include "base/source.hpp"
#include "cli/commands.hpp"

namespace vervet::cli {

Command graph_command() {
  return {"graph", "", "not available", {""}, {}, [](const Arguments&) -> int { throw InputError("not available"); }};
}

}  // namespace vervet::cli
