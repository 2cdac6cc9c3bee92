#include "support/platform/log_line.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <system_error>

namespace vervet {

LogLine::LogLine(const std::string& path, const std::string& text) {
  file_.reset(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (file_.is_open() && flock(file_.get(), LOCK_EX) == 0) {
    const off_t end = lseek(file_.get(), 0, SEEK_END);
    char last = '\n';
    // A line that a full disk cut short must not swallow this one.
    const bool is_torn = end > 0 && pread(file_.get(), &last, 1, end - 1) == 1 && last != '\n';
    const std::string line = (is_torn ? "\n" : "") + text + '\n';
    offset_ = end + (is_torn ? 1 : 0);
    if (write(file_.get(), line.data(), line.size()) == std::ssize(line) && flock(file_.get(), LOCK_UN) == 0) return;
  }
  throw std::system_error(errno, std::generic_category());
}

bool LogLine::replace_beginning(const std::string& present, const std::string& text) const {
  std::string found(present.size(), 0);
  return pread(file_.get(), found.data(), found.size(), offset_) > 0 && found == present &&
         pwrite(file_.get(), text.data(), text.size(), offset_) == std::ssize(text);
}

}  // namespace vervet
