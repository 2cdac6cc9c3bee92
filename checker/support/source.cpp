#include "support/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <system_error>

#include "support/file_guard.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

constexpr size_t max_file_bytes = size_t{1} << 30;
constexpr uint32_t block_bytes = 256;
constexpr size_t max_diagnostics = 20;
constexpr size_t max_quote_characters = 100;

std::string read_bytes(const std::string& path, const Span& wanted_at) {
  const auto refuse = [&](const std::string& reason) {
    if (wanted_at.file != nullptr) return InputError(wanted_at, fmt::format("cannot read '{}': {}", path, reason));
    return InputError(Location{path}, "cannot read this file: " + reason);
  };
  std::ifstream stream(path, std::ios::binary);
  std::string bytes;
  std::array<char, 16384> block{};
  while (stream) {
    stream.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<size_t>(stream.gcount()));
    if (bytes.size() > max_file_bytes) throw refuse("it is larger than 1 GiB");
  }
  if (!stream.eof()) throw refuse(std::generic_category().message(errno));
  return bytes;
}

}  // namespace

std::string to_string(const Location& where) {
  return where.line == 0 ? where.file : fmt::format("{}:{}", where.file, where.line);
}

SourceFile::SourceFile(std::string path, std::string_view text) : path_(std::move(path)) {
  text = without_byte_order_mark(text);
  text_.reserve(text.size());
  while (!text.empty()) {
    const std::string_view rest = text;
    const char32_t character = take_character(text);
    if (character == invalid_character || character == 0) {
      throw InputError(locate(static_cast<uint32_t>(text_.size())), "this is not UTF-8 text", "save the file as UTF-8");
    }
    if (character == '\r' && text.starts_with('\n')) continue;
    if (character == '\r' || character == '\n') {
      text_ += '\n';
      line_starts_.push_back(static_cast<uint32_t>(text_.size()));
    } else {
      text_ += rest.substr(0, rest.size() - text.size());
    }
    if (const size_t end = characters_before_.size() * block_bytes; text_.size() >= end) {
      const std::string_view block = std::string_view(text_).substr(end - block_bytes, block_bytes);
      characters_before_.push_back(characters_before_.back() + static_cast<uint32_t>(count_characters(block)));
    }
  }
}

uint32_t SourceFile::characters_before(uint32_t offset) const {
  const std::string_view in_block = text().substr(offset - (offset % block_bytes), offset % block_bytes);
  return characters_before_[offset / block_bytes] + static_cast<uint32_t>(count_characters(in_block));
}

Location SourceFile::locate(uint32_t offset) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  return {path_, static_cast<uint32_t>(next_line - line_starts_.begin()),
          characters_before(offset) - characters_before(*(next_line - 1)) + 1};
}

std::string_view SourceFile::line(uint32_t number) const {
  const std::string_view rest = text().substr(line_starts_[number - 1]);
  return rest.substr(0, rest.find('\n'));
}

std::string Span::quote() const {
  std::string line;
  for (const char c : text()) {
    const bool blank = c == ' ' || c == '\n' || c == '\t';
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : c;
    if (line.size() > 4 * max_quote_characters) break;
  }
  return shorten(line, max_quote_characters);
}

Diagnostic::Diagnostic(Location place, std::string what, std::string advice)
    : where(std::move(place)), message(std::move(what)), hint(std::move(advice)) {}

Diagnostic::Diagnostic(const Span& span, std::string what, std::string advice)
    : Diagnostic(span.location(), std::move(what), std::move(advice)) {
  if (span.file == nullptr) return;
  source_line = span.file->line(where.line);
  width = static_cast<uint32_t>(std::max<size_t>(1, count_characters(span.text().substr(0, span.text().find('\n')))));
}

InputError::InputError(std::string message, std::string hint)
    : InputError(Location{}, std::move(message), std::move(hint)) {}

InputError::InputError(const Span& span, std::string message, std::string hint)
    : diagnostics_{Diagnostic(span, std::move(message), std::move(hint))} {}

InputError::InputError(Location where, std::string message, std::string hint)
    : diagnostics_{Diagnostic(std::move(where), std::move(message), std::move(hint))} {}

void ErrorLog::record(const InputError& error) {
  note(error);
  if (is_full()) throw_if_failed();
}

void ErrorLog::note(const InputError& error) {
  failed_ = true;
  for (const Diagnostic& diagnostic : error.diagnostics()) {
    // Code that is read twice, as a file is for each copy of it, has the same mistakes twice.
    const auto is_same = [&](const Diagnostic& known) {
      return known.message == diagnostic.message && known.where.file == diagnostic.where.file &&
             known.where.line == diagnostic.where.line && known.where.column == diagnostic.where.column;
    };
    if (!is_full() && std::ranges::none_of(diagnostics_, is_same)) diagnostics_.push_back(diagnostic);
  }
}

bool ErrorLog::is_full() const { return diagnostics_.size() == max_diagnostics; }

void ErrorLog::throw_if_failed() const {
  if (failed_) throw InputError(diagnostics_);
}

std::string read_file(const std::string& path, const Span& wanted_at) {
  protect_input(path);
  if (std::error_code missing; !std::filesystem::is_other(path, missing)) return read_bytes(path, wanted_at);
  // A pipe gives its bytes once, and some inputs are read twice, as a timed model is.
  static std::mutex mutex;
  static std::map<std::string, std::string> piped;
  const std::scoped_lock lock(mutex);
  if (!piped.contains(path)) piped.emplace(path, read_bytes(path, wanted_at));
  return piped.at(path);
}

}  // namespace vervet
