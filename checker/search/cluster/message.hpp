// What one rank sends to another. All ranks run the same program, so a message is only the words of its values.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/bits.hpp"

namespace vervet {

using Message = std::vector<Word>;

void append_words(Message& message, std::span<const Word> words);
void append_text(Message& message, std::string_view text);

/// Reads the values of a message in the order in which they were appended.
class MessageReader {
 public:
  explicit MessageReader(const Message& message) : rest_(message) {}

  bool at_end() const { return rest_.empty(); }
  Word word() { return take(1)[0]; }
  std::vector<Word> words();
  std::string text();

 private:
  std::span<const Word> take(size_t count);

  std::span<const Word> rest_;
};

}  // namespace vervet
