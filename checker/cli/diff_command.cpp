#include "base/source.hpp"
#include "cli/commands.hpp"

namespace vervet::cli {

Command diff_command() {
  return {"diff", "", "not available", {""}, {}, [](const Arguments&) -> int { throw InputError("not available"); }};
}

}  // namespace vervet::cli
