// A program on three pipes. Nothing here blocks: input waits in a buffer, and one loop feeds it, reads the output and
// keeps the end of the errors, so no amount of any of them can stall the two processes against each other.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/line_channel.hpp"
#include "support/platform/descriptor.hpp"

namespace vervet {

inline constexpr size_t longest_line = size_t{16} << 20;
/// The seconds in which a program whose work is no longer wanted may end by itself.
inline constexpr double time_to_leave = 0.2;

/// There may be only one at a time, because its destructor ends every process that was started or adopted since.
class ChildProcess final : public LineChannel {
 public:
  /// Throws InputError if the command cannot start.
  ChildProcess(const std::vector<std::string>& command, const std::atomic<bool>* interrupt);
  ~ChildProcess() override;

  /// Makes its requests for more memory than this fail.
  void limit_memory(size_t bytes) const;
  void send(std::string_view text) override { unsent_ += text; }
  Output read_line(double seconds, std::string_view& line, double& waited) override;
  std::string_view unread() const override { return std::string_view(output_).substr(read_); }
  void await_output(double seconds) override;
  std::optional<Ending> finish(double seconds) override;
  std::string errors() override;

 private:
  /// Waits a moment for any of the pipes. Returns whether more output arrived.
  bool exchange(double seconds);
  void feed();
  void read_errors();
  std::optional<Ending> ending() const;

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
