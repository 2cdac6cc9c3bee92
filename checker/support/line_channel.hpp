// A program that reads lines of text and writes lines back. It is a child process, or code in this one.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace vervet {

class LineChannel {
 public:
  enum class Output : uint8_t { Line, Silence, End, Flood };
  struct Ending {
    bool by_signal = false;
    int number = 0;

    /// As in "exited with code 1".
    std::string describe() const;
  };

  /// Waits throw Stopped once `interrupt` is set.
  explicit LineChannel(const std::atomic<bool>* interrupt) : interrupt_(interrupt) {}
  LineChannel(const LineChannel&) = delete;
  LineChannel& operator=(const LineChannel&) = delete;
  virtual ~LineChannel() = default;

  void set_interrupt(const std::atomic<bool>* interrupt) { interrupt_ = interrupt; }
  bool interrupted() const { return interrupt_ != nullptr && *interrupt_; }

  virtual void send(std::string_view text) = 0;
  /// `line` is valid until the next call. `waited` is how many seconds it took, where it was not there already.
  virtual Output read_line(double seconds, std::string_view& line, double& waited) = 0;
  /// Closes its input once all is sent, and gives it so long to end, or a moment after an interrupt.
  virtual std::optional<Ending> finish(double seconds) = 0;

  // The defaults suit a program that writes nothing but its answers.
  /// Output that has arrived after the last line.
  virtual std::string_view unread() const { return {}; }
  /// Waits at most so long for there to be unread output.
  virtual void await_output(double /*seconds*/) {}
  /// The end of its standard error.
  virtual std::string errors() { return {}; }

 private:
  const std::atomic<bool>* interrupt_;
};

}  // namespace vervet
