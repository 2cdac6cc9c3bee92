#include "search/cluster/message.hpp"

#include <algorithm>
#include <stdexcept>

namespace vervet {
namespace {

size_t words_for_text(size_t bytes) { return (bytes + sizeof(Word) - 1) / sizeof(Word); }

}  // namespace

void append_words(Message& message, std::span<const Word> words) {
  message.push_back(words.size());
  message.insert(message.end(), words.begin(), words.end());
}

void append_text(Message& message, std::string_view text) {
  message.push_back(text.size());
  const size_t start = message.size();
  message.resize(start + words_for_text(text.size()));
  std::ranges::copy(text, reinterpret_cast<char*>(message.data() + start));
}

std::vector<Word> MessageReader::words() {
  const std::span<const Word> taken = take(word());
  return {taken.begin(), taken.end()};
}

std::string MessageReader::text() {
  const size_t bytes = word();
  return {reinterpret_cast<const char*>(take(words_for_text(bytes)).data()), bytes};
}

std::span<const Word> MessageReader::take(size_t count) {
  if (count > rest_.size()) throw std::logic_error("a message from another rank is too short");
  const std::span<const Word> taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  return taken;
}

}  // namespace vervet
