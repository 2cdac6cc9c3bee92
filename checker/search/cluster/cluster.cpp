#include "search/cluster/cluster.hpp"

#include <fmt/core.h>

#include <utility>

namespace vervet {
namespace {

constexpr Topic leaving = "leaving";

/// How a rank's part of a gathering ended.
enum class Contribution : uint8_t { Made, Stopped, OutOfMemory };

Word take_last_word(Message& message) {
  const Word last = message.back();
  message.pop_back();
  return last;
}

Contribution contribute(Message& message, const std::function<void(Message&)>& write) {
  try {
    write(message);
    return Contribution::Made;
  } catch (const Stopped&) {
    return Contribution::Stopped;
  } catch (const std::bad_alloc&) {
    return Contribution::OutOfMemory;
  }
}

}  // namespace

Cluster::Cluster(Network& network)
    : network_(network), rank_(network.rank()), size_(network.size()), last_messages_(size_) {}

std::vector<Message> Cluster::gather(Topic topic, const std::function<void(Message&)>& write) {
  std::vector<Message> messages(size_);
  const Contribution own = contribute(messages[rank_], write);
  messages[rank_].push_back(static_cast<Word>(own));
  send_to_others(topic, messages[rank_]);
  for (unsigned from = 0; from < size_; ++from) {
    if (from == rank_) continue;
    wait_until([&] {
      messages[from] = receive(from).value_or(Message());
      return !messages[from].empty();
    });
    if (take_last_word(messages[from]) != topic.code()) refuse_message(from);
  }
  for (Message& message : messages) {
    switch (static_cast<Contribution>(take_last_word(message))) {
      case Contribution::Made: break;
      case Contribution::Stopped: throw Stopped();
      case Contribution::OutOfMemory: throw std::bad_alloc();
    }
  }
  return messages;
}

uint64_t Cluster::sum(Topic topic, const std::function<uint64_t()>& count) {
  uint64_t total = 0;
  for (const Message& message : gather(topic, [&](Message& own) { own.push_back(count()); })) total += message[0];
  return total;
}

std::optional<unsigned> Cluster::first_to_differ(Topic topic, std::string_view text) {
  const std::vector<Message> texts = gather(topic, [&](Message& own) { append_text(own, text); });
  for (unsigned other = 1; other < size_; ++other) {
    if (texts[other] != texts[0]) return other;
  }
  return std::nullopt;
}

std::vector<Message> Cluster::leave(const Message& last) {
  send_to_others(leaving, last);
  last_messages_[rank_] = last;
  // What the others sent before they left is dropped.
  wait_until([&] {
    bool have_all_left = true;
    for (unsigned from = 0; from < size_; ++from) {
      while (!last_messages_[from]) {
        std::optional<Message> message = network_.receive(from);
        if (!message) break;
        if (take_last_word(*message) == leaving.code()) last_messages_[from] = std::move(message);
      }
      have_all_left = have_all_left && last_messages_[from];
    }
    return have_all_left && words_under_way() == 0;
  });
  std::vector<Message> messages;
  messages.reserve(size_);
  for (const std::optional<Message>& message : last_messages_) messages.push_back(message.value_or(Message()));
  return messages;
}

void Cluster::send(unsigned to, Topic topic, Message message) {
  message.push_back(topic.code());
  network_.send(to, std::move(message));
}

void Cluster::send_to_others(Topic topic, const Message& message) {
  for (unsigned to = 0; to < size_; ++to) {
    if (to != rank_) send(to, topic, message);
  }
}

std::optional<Message> Cluster::receive(unsigned from) {
  if (!last_messages_[from]) {
    std::optional<Message> message = network_.receive(from);
    if (!message || message->back() != leaving.code()) return message;
    message->pop_back();
    last_messages_[from] = std::move(message);
  }
  throw ClusterError(fmt::format("rank {} ended before the others", from));
}

void Cluster::refuse_message(unsigned from) {
  throw ClusterError(fmt::format("rank {} is at another stage of the check than the others", from));
}

void Cluster::wait_until(const std::function<bool()>& is_done) {
  constexpr double patience_seconds = 10;
  if (is_done()) return;
  Instant last_without_stop = std::chrono::steady_clock::now();
  network_.wait_until([&] {
    if (is_done()) return true;
    if (!is_told_to_stop()) last_without_stop = std::chrono::steady_clock::now();
    if (seconds_since(last_without_stop) < patience_seconds) return false;
    has_silent_rank_ = true;
    throw ClusterError(
        fmt::format("a rank has not answered for {} s since the check was told to stop", patience_seconds));
  });
}

bool Cluster::is_told_to_stop() const {
  if (limits_.interrupt != nullptr && *limits_.interrupt) return true;
  return limits_.timeout_seconds && limits_.timeout_start &&
         seconds_since(*limits_.timeout_start) >= *limits_.timeout_seconds;
}

}  // namespace vervet
