#include "support/platform/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>
#include <system_error>

#include "support/budget.hpp"
#include "support/source.hpp"

namespace vervet {
namespace {

constexpr size_t errors_kept = 8192;
/// How often a wait looks for an interrupt, and for a program that has ended while another holds its pipes.
constexpr double poll_interval = 0.02;

void open_pipe(Descriptor& reader, Descriptor& writer) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  reader.reset(ends[0]);
  writer.reset(ends[1]);
}

/// Appends what is there, and closes the pipe at its end. Returns whether there was anything.
bool drain(Descriptor& pipe, std::string& text) {
  std::array<char, 65536> buffer;
  const ssize_t count = pipe.is_open() ? read(pipe.get(), buffer.data(), buffer.size()) : 0;
  if (count == 0) pipe.reset();
  if (count > 0) text.append(buffer.data(), static_cast<size_t>(count));
  return count > 0;
}

/// A hint for the user whose program cannot start.
std::string advice_on(const std::string& program) {
  if (access(program.c_str(), F_OK) == 0) return "a script needs its interpreter first, or ./ and the right to run";
  return program.find(' ') != std::string::npos ? "give the command as separate words, without quotes around it" : "";
}

std::vector<pid_t> own_children() {
  std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
  return {std::istream_iterator<pid_t>(list), {}};
}

/// Those that left the program's process group become our children when their parents end.
void end_adopted_processes(const std::vector<pid_t>& spared) {
  const auto end = [&](pid_t id) {
    return std::ranges::count(spared, id) == 0 && kill(id, SIGKILL) == 0 && waitpid(id, nullptr, 0) == id;
  };
  while (std::ranges::count_if(own_children(), end) > 0) continue;
}

}  // namespace

std::string LineChannel::Ending::describe() const {
  if (!by_signal) return fmt::format("exited with code {}", number);
  const char* name = sigabbrev_np(number);
  return fmt::format("crashed with signal {} (SIG{}, {})", number, name != nullptr ? name : "?", strsignal(number));
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, const std::atomic<bool>* interrupt)
    : LineChannel(interrupt), inherited_(own_children()) {
  std::vector<std::string> words = command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<Descriptor, 3> streams;
  Descriptor failure_reader;
  Descriptor failure_writer;
  open_pipe(streams[STDIN_FILENO], input_);
  open_pipe(output_pipe_, streams[STDOUT_FILENO]);
  open_pipe(error_pipe_, streams[STDERR_FILENO]);
  open_pipe(failure_reader, failure_writer);
  // If SIGCHLD was inherited as ignored, the kernel would discard the program's exit status.
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // Unlike posix_spawn, fork lets the program be tied to this process, so that it ends even if this one is killed.
  id_ = fork();
  if (id_ == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      dup2(streams[static_cast<size_t>(number)].get(), number);
      fcntl(number, F_SETFD, 0);
    }
    execvp(arguments[0], arguments.data());
    const int error = errno;
    _exit(write(failure_writer.get(), &error, sizeof error) > 0 ? 1 : 2);
  }
  int error = errno;
  failure_writer.reset();
  if (id_ < 0 || read(failure_reader.get(), &error, sizeof error) > 0) {
    if (id_ > 0) waitpid(id_, nullptr, 0);
    throw InputError(fmt::format("cannot start '{}': {}", command[0], std::generic_category().message(error)),
                     advice_on(command[0]));
  }
  for (const Descriptor* ours : {&input_, &output_pipe_, &error_pipe_}) fcntl(ours->get(), F_SETFL, O_NONBLOCK);
}

ChildProcess::~ChildProcess() {
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
  end_adopted_processes(inherited_);
}

void ChildProcess::limit_memory(size_t bytes) const {
  const rlimit limit{bytes, bytes};
  prlimit(id_, RLIMIT_DATA, &limit, nullptr);
}

ChildProcess::Output ChildProcess::read_line(double seconds, std::string_view& line, double& waited) {
  feed();
  waited = 0;
  for (std::optional<Instant> started;;) {
    if (const size_t end = output_.find('\n', searched_); end != std::string::npos) {
      line = std::string_view(output_).substr(read_, end - read_);
      read_ = searched_ = end + 1;
      return Output::Line;
    }
    output_.erase(0, std::exchange(read_, 0));
    searched_ = output_.size();
    if (output_.size() > longest_line) return Output::Flood;
    if (!output_pipe_.is_open()) return Output::End;
    if (interrupted()) throw Stopped();
    if (waited >= seconds) return Output::Silence;
    if (!started) started = std::chrono::steady_clock::now();
    if (!exchange(std::min(poll_interval, seconds - waited)) && ending() && !drain(output_pipe_, output_))
      return Output::End;
    waited = seconds_since(*started);
  }
}

void ChildProcess::await_output(double seconds) {
  const Instant started = std::chrono::steady_clock::now();
  while (unread().empty() && output_pipe_.is_open() && seconds_since(started) < seconds)
    exchange(std::min(poll_interval, seconds));
}

std::optional<ChildProcess::Ending> ChildProcess::finish(double seconds) {
  const Instant started = std::chrono::steady_clock::now();
  const auto patience = [&] { return interrupted() ? std::min(seconds, time_to_leave) : seconds; };
  do {
    if (unsent_.empty()) input_.reset();
    exchange(0.001);
  } while (!ending() && seconds_since(started) < patience() && output_.size() <= longest_line);
  drain(output_pipe_, output_);
  return ending();
}

std::string ChildProcess::errors() {
  read_errors();
  if (errors_.size() <= errors_kept) return errors_;
  const std::string_view end = std::string_view(errors_).substr(errors_.size() - errors_kept);
  const size_t line_end = end.substr(0, errors_kept / 2).find('\n');
  return "…" + std::string(end.substr(line_end == std::string_view::npos ? 0 : line_end));
}

bool ChildProcess::exchange(double seconds) {
  std::array<pollfd, 3> pipes{{{output_pipe_.get(), POLLIN, 0},
                               {error_pipe_.get(), POLLIN, 0},
                               {unsent_.empty() ? -1 : input_.get(), POLLOUT, 0}}};
  poll(pipes.data(), pipes.size(), std::max(1, static_cast<int>(seconds * 1000)));
  if (pipes[1].revents != 0) read_errors();
  if (pipes[2].revents != 0) feed();
  return pipes[0].revents != 0 && drain(output_pipe_, output_);
}

void ChildProcess::feed() {
  if (unsent_.empty() || !input_.is_open()) return;
  const ssize_t count = write(input_.get(), unsent_.data(), unsent_.size());
  if (count > 0) unsent_.erase(0, static_cast<size_t>(count));
  if (count < 0 && errno == EPIPE) input_.reset();
}

void ChildProcess::read_errors() {
  drain(error_pipe_, errors_);
  if (errors_.size() > 4 * errors_kept) errors_.erase(0, errors_.size() - (2 * errors_kept));
}

std::optional<ChildProcess::Ending> ChildProcess::ending() const {
  siginfo_t status{};
  // It is not reaped yet, so that its number cannot pass to another process before its group is killed.
  if (waitid(P_PID, static_cast<id_t>(id_), &status, WEXITED | WNOHANG | WNOWAIT) != 0 || status.si_pid == 0)
    return std::nullopt;
  return Ending{status.si_code != CLD_EXITED, status.si_status};
}

}  // namespace vervet
