#include "cli/graphviz.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/source.hpp"

namespace vervet::cli {
namespace {

/// Files and not pipes, so that neither side can block the other.
class UnnamedFile {
 public:
  explicit UnnamedFile(const std::string& contents = {}) : file_(std::tmpfile()) {
    if (file_ == nullptr || std::fputs(contents.c_str(), file_.get()) < 0 || std::fseek(file_.get(), 0, SEEK_SET) != 0)
      throw InputError("cannot write a temporary file: " + std::generic_category().message(errno));
  }

  int descriptor() const { return fileno(file_.get()); }
  std::string contents() const { return read_file(fmt::format("/proc/self/fd/{}", descriptor())); }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace

std::string run_graphviz(const std::string& dot, const Budget& budget) {
  const UnnamedFile input(dot);
  const UnnamedFile output;
  const UnnamedFile errors;
  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  posix_spawn_file_actions_adddup2(&redirections, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&redirections, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&redirections, errors.descriptor(), STDERR_FILENO);
  std::string program = "dot";
  std::string format = "-Tsvg";
  const std::array<char*, 3> words{program.data(), format.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &redirections, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&redirections);
  if (error != 0) {
    throw InputError("cannot run 'dot' to lay out the diagram: " + std::generic_category().message(error),
                     "install Graphviz");
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (budget.stopped()) kill(child, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (status == 0) return output.contents();
  if (budget.stopped() || budget.interrupted()) throw Stopped();
  const std::string complaint = errors.contents();
  throw InputError("Graphviz could not lay out the diagram", complaint.substr(0, complaint.find('\n')));
}

}  // namespace vervet::cli
