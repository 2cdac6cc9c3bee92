// One process of `vervet-mpi`. Every rank runs the whole command, and only rank 0 is heard.
#pragma once

#include <string>
#include <vector>

namespace vervet::mpi {

/// Rank 0 returns the exit code of the whole run, and the others return 0, so `mpirun` exits with that code.
int run_rank(const std::vector<std::string>& words);

}  // namespace vervet::mpi
