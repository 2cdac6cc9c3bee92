#include "mpi/cluster_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "cli/check_command.hpp"
#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "support/platform/resources.hpp"
#include "support/text.hpp"

namespace vervet::mpi {
namespace {

int print_text(const std::string& text) {
  std::cout << text;
  cli::flush_standard_output();
  return 0;
}

std::string help(const cli::Options& options) {
  return fmt::format(
      "usage: mpirun -n RANKS vervet-mpi check FILE…\n\n"
      "'vervet check' with the states shared among the ranks. --threads and --max-memory are for each rank.\n\n"
      "{}\nexample:\n  mpirun -n 8 vervet-mpi check specs/countdown.vet\n",
      cli::describe(options));
}

std::string source_text_of(const ir::Model& model) {
  std::string text;
  for (const SourceFile& source : model.sources) text += fmt::format("{} {}", source.text().size(), source.text());
  for (const auto& refined : model.refined_models) text += source_text_of(*refined);
  return text;
}

/// The ranks of one machine share its cores and its memory, and only rank 0 writes reports.
void adapt_to_rank(cli::Arguments& arguments, const MpiNetwork& network) {
  const unsigned sharers = network.ranks_on_this_machine();
  arguments.threads = arguments.threads.value_or(std::max(1U, available_cores() / sharers));
  arguments.max_memory = std::min<uint64_t>(arguments.max_memory.value_or(UINT64_MAX), allowed_memory() / sharers);
  if (network.rank() == 0) return;
  arguments.output.reset();
  arguments.reports.clear();
  // A view is read with the model, so every rank keeps it, and it needs a report with a diagram.
  arguments.format = arguments.view ? cli::Format::Html : cli::Format::Text;
}

CheckResult check_together(const codegen::CompiledModel& system, CheckOptions options, const cli::Arguments& arguments,
                           Cluster& cluster) {
  cluster.limit_waiting(options.limits);
  const ir::Model& model = system.model();
  if (const auto rank = cluster.first_to_differ("model", source_text_of(model))) {
    throw ClusterError(
        fmt::format("rank {} has read another model than rank 0, which read {}; every machine needs the "
                    "same files at the same paths",
                    *rank, model.sources.empty() ? "none" : model.sources.front().path()));
  }
  options.cluster = &cluster;
  options.searches_ahead = true;
  if (cluster.rank() != 0) options.limits.on_progress = nullptr;
  CheckResult result = cli::check_model(system, std::move(options), arguments);
  // An interrupted rank skips the files that are left, so the others must skip them too.
  if (!on_all_ranks(&cluster, "interrupted", !catch_interrupts()) && !catch_interrupts()) std::raise(SIGINT);
  // Rank 0 may take long over its reports.
  cluster.limit_waiting({});
  return result;
}

void write_statistics(const std::optional<cli::Output>& output, Cluster& cluster, MpiNetwork& network) {
  const std::vector<Message> rows = cluster.gather("statistics", [&](Message& message) {
    const MpiNetwork::Statistics own = network.statistics();
    append_text(message,
                fmt::format("{}\t{}\t{:.3f}\t{:.3f}\t{}\n", cluster.rank(), own.bytes_sent,
                            own.cpu_seconds - own.cpu_seconds_waiting, own.cpu_seconds_waiting, own.peak_bytes));
  });
  if (!output) return;
  output->write([&](std::ostream& out) {
    out << "rank\tbytes_sent\tcpu_seconds_working\tcpu_seconds_waiting\tpeak_memory_bytes\n";
    for (const Message& row : rows) out << MessageReader(row).text();
  });
}

int check_on_cluster(cli::Arguments arguments, Cluster& cluster, MpiNetwork& network) {
  std::ranges::move(std::exchange(arguments.command, {}), std::back_inserter(arguments.files));
  if (arguments.search == Strategy::DepthFirst)
    throw InputError("a cluster searches only breadth-first", "leave --search dfs out, or use 'vervet check'");
  adapt_to_rank(arguments, network);
  const std::vector<std::string>& statistics_path = arguments.typed.at("rank-statistics");
  std::optional<cli::Output> statistics;
  if (!statistics_path.empty() && cluster.rank() == 0) statistics.emplace(std::optional(statistics_path[0]));
  const int code = cli::check_and_report(arguments, [&](const codegen::CompiledModel& system, CheckOptions options) {
    return check_together(system, std::move(options), arguments, cluster);
  });
  if (!statistics_path.empty()) write_statistics(statistics, cluster, network);
  return code;
}

}  // namespace

int run_command(const std::vector<std::string>& words, Cluster& cluster, MpiNetwork& network) {
  if (const auto rank = cluster.first_to_differ("options", VERVET_VERSION "\n" + join(words, "\n")))
    throw ClusterError(fmt::format("rank {} has other options than rank 0, or another version of vervet-mpi", *rank));
  cli::Options options = cli::check_command().options;
  options.push_back(
      {"rank-statistics", cli::as_typed("FILE", false), "write each rank's traffic, time and memory here"});
  options.push_back({"help,h", cli::flag(&cli::Arguments::help), "show this text"});
  if (words.empty()) throw InputError("no command is named", "try 'mpirun -n 2 vervet-mpi check FILE'");
  if (words[0] == "--version") return print_text("vervet-mpi " VERVET_VERSION "\n");
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") return print_text(help(options));
  if (words[0] != "check")
    throw InputError(fmt::format("'{}' does not run on a cluster", words[0]),
                     "only 'check' does; use 'vervet' for the rest");
  cli::Arguments arguments = cli::parse_arguments(options, std::span(words).subspan(1));
  return arguments.help ? print_text(help(options)) : check_on_cluster(std::move(arguments), cluster, network);
}

}  // namespace vervet::mpi
