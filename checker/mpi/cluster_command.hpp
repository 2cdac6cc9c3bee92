// The command line of `vervet-mpi`: that of `vervet check`, with what a cluster changes.
#pragma once

#include "mpi/mpi_network.hpp"
#include "search/cluster/cluster.hpp"

namespace vervet::mpi {

/// Returns this rank's exit code. Throws InputError for bad usage or input, and ClusterError.
int run_command(const std::vector<std::string>& words, Cluster& cluster, MpiNetwork& network);

}  // namespace vervet::mpi
