#include "base/source.hpp"
#include "cli/commands.hpp"

namespace vervet::cli {

Command walk_command() {
  return {"walk", "", "not available", {""}, {}, [](const Arguments&) -> int { throw InputError("not available"); }};
}

}  // namespace vervet::cli
