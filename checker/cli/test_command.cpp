#include "base/source.hpp"
#include "cli/commands.hpp"

namespace vervet::cli {

Command test_command() {
  return {"test", "", "not available", {""}, {}, [](const Arguments&) -> int { throw InputError("not available"); }};
}

}  // namespace vervet::cli
