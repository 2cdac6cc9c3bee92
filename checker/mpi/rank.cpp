#include "mpi/rank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "mpi/cluster_command.hpp"

namespace vervet::mpi {
namespace {

/// While this lives, standard output is dropped, and standard error is kept for rank 0.
class Silence {
 public:
  Silence() : output_(std::cout.rdbuf(nowhere_.rdbuf())), errors_(std::cerr.rdbuf(kept_.rdbuf())) {}
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() {
    std::cout.rdbuf(output_);
    std::cerr.rdbuf(errors_);
  }

  std::string errors() const { return kept_.str(); }

 private:
  std::ofstream nowhere_{"/dev/null"};
  std::ostringstream kept_;
  std::streambuf* output_;
  std::streambuf* errors_;
};

/// How the command ended on one rank.
struct Ending {
  int code = 0;
  /// Why the ranks could not go on together, if that is what ended it.
  std::string cluster_error;
  /// What it wrote to standard error, unless that was shown.
  std::string errors;

  bool has_decided() const {
    return std::ranges::any_of(std::array{Result::Holds, Result::Violated, Result::Vacuous},
                               [&](Result result) { return code == exit_code(result); });
  }
  bool has_own_error() const { return cluster_error.empty() && !has_decided(); }
};

Ending run_to_the_end(const std::vector<std::string>& words, Cluster& cluster, MpiNetwork& network) {
  std::optional<Silence> silence;
  if (cluster.rank() != 0) silence.emplace();
  Ending ending;
  ending.code = cli::report_failures([&] {
    try {
      return run_command(words, cluster, network);
    } catch (const ClusterError& error) {
      ending.cluster_error = error.what();
      return cli::bad_usage;
    }
  });
  if (silence) ending.errors = silence->errors();
  return ending;
}

std::vector<Ending> leave(Cluster& cluster, const Ending& own) {
  Message last{static_cast<Word>(own.code)};
  append_text(last, own.cluster_error);
  append_text(last, own.errors);
  std::vector<Ending> endings;
  for (const Message& message : cluster.leave(last)) {
    MessageReader reader(message);
    endings.push_back({static_cast<int>(reader.word()), reader.text(), reader.text()});
  }
  return endings;
}

/// Prints what went wrong that rank 0 has not said, and returns the exit code of the run.
int conclude(const std::vector<Ending>& endings) {
  if (endings[0].has_own_error()) return endings[0].code;
  const auto parted = std::ranges::find_if(endings, [](const Ending& ending) { return !ending.cluster_error.empty(); });
  // A limit that a rank meets after the search takes nothing from the report of rank 0.
  const auto failed = std::ranges::find_if(endings, [&](const Ending& ending) {
    return ending.has_own_error() && (parted != endings.end() || ending.code != exit_code(Result::Incomplete));
  });
  if (failed != endings.end()) {
    cli::print_errors(InputError(fmt::format("rank {} could not go on with the others", failed - endings.begin())));
    std::cerr << failed->errors;
    return failed->code;
  }
  if (parted == endings.end()) return endings[0].code;
  cli::print_errors(InputError(parted->cluster_error));
  return cli::bad_usage;
}

}  // namespace

int run_rank(const std::vector<std::string>& words) {
  // To a rank, standard output looks like a terminal even if `mpirun` writes to a file.
  setenv("NO_COLOR", "1", 1);
  MpiNetwork network;
  Cluster cluster(network);
  const Ending own = run_to_the_end(words, cluster, network);
  std::cout.flush();
  try {
    if (cluster.has_silent_rank()) throw ClusterError(own.cluster_error);
    const std::vector<Ending> endings = leave(cluster, own);
    return cluster.rank() == 0 ? conclude(endings) : 0;
  } catch (const ClusterError& error) {
    cli::print_errors(InputError(error.what()));
    MpiNetwork::abort(exit_code(Result::Incomplete));
  }
}

}  // namespace vervet::mpi
