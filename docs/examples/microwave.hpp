// The controller of a microwave oven, as firmware would have it: the time is two counters, and each button says
// whether it did anything. models/microwave.vet describes the same oven.
#pragma once

#include <array>

class Microwave {
 public:
  enum class Mode { Setup, Cooking, Paused };

  /// `borrow_bug` plants a fault: a borrow never reaches the tens of minutes.
  explicit Microwave(bool borrow_bug = false) : borrow_bug_(borrow_bug) {}

  /// Digits come in from the right.
  bool press(int digit) {
    if (mode_ != Mode::Setup) return false;
    minutes_ = (minutes_ % 10 * 10) + (seconds_ / 10);
    seconds_ = (seconds_ % 10 * 10) + digit;
    return true;
  }

  bool start() {
    if (mode_ == Mode::Cooking || door_open_ || seconds_left() == 0) return false;
    mode_ = Mode::Cooking;
    return true;
  }

  /// Pauses a running oven, and clears any other.
  bool stop() {
    if (!pause()) finish();
    return true;
  }

  bool open_door() {
    if (door_open_) return false;
    door_open_ = true;
    pause();
    return true;
  }

  bool close_door() {
    if (!door_open_) return false;
    door_open_ = false;
    return true;
  }

  /// One second passes.
  bool tick() {
    if (mode_ != Mode::Cooking) return false;
    if (seconds_ > 0) {
      --seconds_;
    } else if ((borrow_bug_ ? minutes_ % 10 : minutes_) > 0) {
      --minutes_;
      seconds_ = 59;
    } else {
      minutes_ = 0;
    }
    if (seconds_left() == 0) finish();
    return true;
  }

  Mode mode() const { return mode_; }
  bool door_open() const { return door_open_; }
  std::array<int, 4> display() const { return {minutes_ / 10, minutes_ % 10, seconds_ / 10, seconds_ % 10}; }
  /// The seconds may be typed above 59, so 99:99 is 6,039.
  int seconds_left() const { return (minutes_ * 60) + seconds_; }

  bool operator==(const Microwave&) const = default;

 private:
  bool pause() {
    if (mode_ != Mode::Cooking) return false;
    mode_ = Mode::Paused;
    return true;
  }

  void finish() {
    mode_ = Mode::Setup;
    minutes_ = seconds_ = 0;
  }

  Mode mode_ = Mode::Setup;
  int minutes_ = 0;
  int seconds_ = 0;
  bool door_open_ = false;
  bool borrow_bug_;
};
