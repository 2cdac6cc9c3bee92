#include "base/source.hpp"
#include "cli/commands.hpp"

namespace vervet::cli {

Command mutate_command() {
  return {"mutate", "", "not available", {""}, {}, [](const Arguments&) -> int { throw InputError("not available"); }};
}

}  // namespace vervet::cli
