#include "cli/command.hpp"
#include "cli/console.hpp"

int main(int argc, char** argv) {
  vervet::cli::prepare_console();
  return vervet::cli::run({argv + 1, argv + argc});
}
