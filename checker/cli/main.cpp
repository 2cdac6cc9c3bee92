#include <ios>

#include "cli/command.hpp"
#include "support/platform/signals.hpp"

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  vervet::survive_failed_writes();
  return vervet::cli::run({argv + 1, argv + argc});
}
