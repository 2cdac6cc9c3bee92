// A program on three pipes. Nothing here blocks: input waits in a buffer, and one loop feeds it, reads the output and
// keeps the end of the errors, so no amount of any of them can stall the two processes against each other.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/platform/descriptor.hpp"

namespace vervet {

inline constexpr size_t longest_line = size_t{16} << 20;
/// The seconds in which a program whose work is no longer wanted may end by itself.
inline constexpr double time_to_leave = 0.2;

/// There may be only one at a time, because its destructor ends every process that was started or adopted since.
class ChildProcess {
 public:
  enum class Output : uint8_t { Line, Silence, End, Flood };
  struct Ending {
    bool by_signal = false;
    int number = 0;

    /// As in "exited with code 1".
    std::string describe() const;
  };

  /// Throws InputError if the command cannot start. Waits throw Stopped once `interrupt` is set.
  ChildProcess(const std::vector<std::string>& command, const std::atomic<bool>* interrupt);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void set_interrupt(const std::atomic<bool>* interrupt) { interrupt_ = interrupt; }
  /// Makes its requests for more memory than this fail.
  void limit_memory(size_t bytes) const;
  void send(std::string_view text) { unsent_ += text; }
  /// `line` is valid until the next call. `waited` is how many seconds it took, where it was not there already.
  Output read_line(double seconds, std::string_view& line, double& waited);
  /// Output that has arrived after the last line.
  std::string_view unread() const { return std::string_view(output_).substr(read_); }
  /// Waits at most so long for there to be unread output.
  void await_output(double seconds);
  /// Closes its input once all is sent, and gives it so long to end, or a moment after an interrupt.
  std::optional<Ending> finish(double seconds);
  bool interrupted() const { return interrupt_ != nullptr && *interrupt_; }
  /// The end of its standard error.
  std::string errors();

 private:
  /// Waits a moment for any of the pipes. Returns whether more output arrived.
  bool exchange(double seconds);
  void feed();
  void read_errors();
  std::optional<Ending> ending() const;

  const std::atomic<bool>* interrupt_;
  /// The shell's children, as in `vervet … > >(tee log)`, which are not ours to end.
  std::vector<pid_t> inherited_;
  pid_t id_ = 0;
  Descriptor input_;
  Descriptor output_pipe_;
  Descriptor error_pipe_;
  std::string unsent_;
  std::string output_;
  /// How much of the output has been handed out, and how much has been searched for a line's end.
  size_t read_ = 0;
  size_t searched_ = 0;
  std::string errors_;
};

}  // namespace vervet
