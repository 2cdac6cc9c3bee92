// The text of an editor. The unused room lies at the place of the last edit, so typing moves nothing.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

class GapBuffer {
 public:
  /// `growth_bug` plants a fault: growing leaves the text after the gap where it was.
  explicit GapBuffer(bool growth_bug = false) : growth_bug_(growth_bug) {}

  size_t size() const { return bytes_.size() - (gap_end_ - gap_begin_); }
  std::string text() const { return bytes_.substr(0, gap_begin_) + bytes_.substr(gap_end_); }

  void insert(size_t at, std::string_view text) {
    move_gap(at);
    if (gap_end_ - gap_begin_ < text.size()) grow(std::max(bytes_.size(), text.size()));
    bytes_.replace(gap_begin_, text.size(), text);
    gap_begin_ += text.size();
  }

  /// Returns what it removed.
  std::string erase(size_t at, size_t count) {
    move_gap(at);
    std::string removed = bytes_.substr(gap_end_, count);
    gap_end_ += removed.size();
    return removed;
  }

 private:
  void move_gap(size_t to) {
    while (gap_begin_ > to) bytes_[--gap_end_] = bytes_[--gap_begin_];
    while (gap_begin_ < to) bytes_[gap_begin_++] = bytes_[gap_end_++];
  }

  void grow(size_t more) {
    bytes_.insert(growth_bug_ ? bytes_.size() : gap_end_, more, '_');
    gap_end_ += more;
  }

  std::string bytes_;
  size_t gap_begin_ = 0;
  size_t gap_end_ = 0;
  bool growth_bug_;
};
