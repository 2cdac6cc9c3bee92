#include <ios>

#include "mpi/rank.hpp"
#include "support/platform/signals.hpp"

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  vervet::survive_failed_writes();
  return vervet::mpi::run_rank({argv + 1, argv + argc});
}
