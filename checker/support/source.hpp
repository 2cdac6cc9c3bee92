// Source text, places in it, and the errors that point at those places.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace vervet {

/// A place as people name it. Lines and columns count from 1, columns in characters; line 0 means "no line".
struct Location {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

/// "file:line", or as much of it as is known.
std::string to_string(const Location& where);

class SourceFile {
 public:
  /// Drops a byte-order mark and unifies line ends. Throws InputError unless the text is UTF-8.
  SourceFile(std::string path, std::string_view text);

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  Location locate(uint32_t offset) const;
  std::string_view line(uint32_t number) const;

 private:
  uint32_t characters_before(uint32_t offset) const;

  std::string path_;
  std::string text_;
  std::vector<uint32_t> line_starts_{0};
  /// The characters before each block of bytes, so that a column is found at once on a line of any length.
  std::vector<uint32_t> characters_before_{0};
};

/// A stretch of a source file, which must outlive it.
struct Span {
  const SourceFile* file = nullptr;
  uint32_t begin = 0;
  uint32_t end = 0;

  Location location() const { return file != nullptr ? file->locate(begin) : Location{}; }
  std::string_view text() const { return file != nullptr ? file->text().substr(begin, end - begin) : ""; }
  /// The text on one line, and cut short if it is long, for quoting in a message.
  std::string quote() const;
  Span through(const Span& last) const { return {file, begin, last.end}; }
};

/// A message about input. It copies what it shows, so it outlives the source.
struct Diagnostic {
  Diagnostic(const Span& span, std::string what, std::string advice = {});
  Diagnostic(Location place, std::string what, std::string advice = {});

  Location where;
  std::string message;
  std::string hint;
  std::string source_line;
  uint32_t width = 0;
};

/// Bad usage, or input that cannot be read or is not valid.
class InputError : public std::exception {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics) : diagnostics_(std::move(diagnostics)) {}
  explicit InputError(std::string message, std::string hint = {});
  InputError(const Span& span, std::string message, std::string hint = {});
  InputError(Location where, std::string message, std::string hint = {});

  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  const char* what() const noexcept override { return diagnostics_.empty() ? "" : diagnostics_[0].message.c_str(); }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// Gathers errors, so that one run reports several.
class ErrorLog {
 public:
  /// Runs `work`, and records the InputError that it throws, if any. Returns whether it succeeded.
  template <class Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const InputError& error) {
      record(error);
      return false;
    }
  }
  /// Notes the error. Once the log is full, throws all of them, because looking for more can take long.
  void record(const InputError& error);
  /// Keeps the error if there is room, and never throws.
  void note(const InputError& error);
  /// Whether it holds a screenful. More errors than that help nobody.
  bool is_full() const;
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  bool failed() const { return failed_; }
  void throw_if_failed() const;

 private:
  std::vector<Diagnostic> diagnostics_;
  bool failed_ = false;
};

/// The bytes of a file. A failure is blamed on `wanted_at`, where that names a place.
std::string read_file(const std::string& path, const Span& wanted_at = {});

}  // namespace vervet
