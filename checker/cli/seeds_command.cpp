#include "base/source.hpp"
#include "cli/commands.hpp"

namespace vervet::cli {

Command seeds_command() {
  return {"seeds", "", "not available", {""}, {}, [](const Arguments&) -> int { throw InputError("not available"); }};
}

}  // namespace vervet::cli
