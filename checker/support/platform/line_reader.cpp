#include "support/platform/line_reader.hpp"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/budget.hpp"
#include "support/source.hpp"

namespace vervet {

LineReader::LineReader(const std::string& path, const std::atomic<bool>& stop) : stop_(stop) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer, whatever the time limit.
  file_.reset(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file_.is_open())
    throw InputError(Location{path}, "cannot read this file: " + std::generic_category().message(errno));
}

bool LineReader::next(std::string_view& line) {
  constexpr size_t most_bytes = size_t{16} << 20;
  throw_if_set(&stop_);
  size_t end = buffer_.find('\n', begin_);
  while (end == std::string::npos && !has_ended_) {
    buffer_.erase(0, begin_);
    begin_ = 0;
    const size_t searched = buffer_.size();
    if (searched > most_bytes) throw InputError("this line is longer than the limit of 16 MiB");
    has_ended_ = !read_more();
    end = buffer_.find('\n', searched);
  }
  if (begin_ >= buffer_.size()) return false;
  line = std::string_view(buffer_).substr(begin_, end - begin_);
  begin_ += line.size() + 1;
  return true;
}

bool LineReader::read_more() {
  constexpr size_t chunk = size_t{1} << 16;
  constexpr int milliseconds = 50;
  const size_t size = buffer_.size();
  buffer_.resize(size + chunk);
  for (;;) {
    throw_if_set(&stop_);
    pollfd wanted{file_.get(), POLLIN, 0};
    if (poll(&wanted, 1, milliseconds) <= 0) continue;
    const ssize_t count = read(file_.get(), &buffer_[size], chunk);
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count < 0) throw InputError("cannot read this file: " + std::generic_category().message(errno));
    buffer_.resize(size + static_cast<size_t>(count));
    return count > 0;
  }
}

}  // namespace vervet
