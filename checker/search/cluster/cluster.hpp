// The ranks that share a check. All of them run the same code, and meet at the same places in the same order.
//
// No rank can be left waiting. Every message ends with its topic, so a rank that has gone another way is noticed. A
// limit that one rank meets on its way to a meeting is thrown on all. A rank that ends, for whatever reason, tells the
// others, which then end too.
#pragma once

#include <stdexcept>

#include "search/cluster/network.hpp"
#include "support/budget.hpp"

namespace vervet {

/// The ranks cannot go on together, so there is no result.
struct ClusterError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Says what a message is about.
class Topic {
 public:
  consteval Topic(const char* name) {
    for (; *name != 0; ++name) code_ = (code_ * 131) + static_cast<Word>(*name);
  }
  Word code() const { return code_; }

 private:
  Word code_ = 0;
};

class Cluster {
 public:
  explicit Cluster(Network& network);

  unsigned rank() const { return rank_; }
  unsigned size() const { return size_; }

  // Every rank must make each of these calls. They throw ClusterError.

  /// Returns the message that `write` has made on each rank. If it throws Stopped or std::bad_alloc on any, so does
  /// this on all.
  std::vector<Message> gather(Topic topic, const std::function<void(Message&)>& write);
  /// The same for the sum of a number.
  uint64_t sum(Topic topic, const std::function<uint64_t()>& count);
  /// The first rank whose text differs from that of rank 0, if there is one.
  std::optional<unsigned> first_to_differ(Topic topic, std::string_view text);
  /// The last call, which a rank may make at any time. Returns the last message of each rank, once all have left.
  std::vector<Message> leave(const Message& last);

  // The states of a round travel by these. Several threads may call them at once, but not `receive` for one rank.

  void send(unsigned to, Topic topic, Message message);
  /// The message still ends with the code of its topic.
  std::optional<Message> receive(unsigned from);
  size_t words_under_way() { return network_.words_under_way(); }
  void wait_until(const std::function<bool()>& is_done);
  [[noreturn]] static void refuse_message(unsigned from);

  /// From now on, a wait fails if it goes on long after the timeout or an interrupt.
  void limit_waiting(Limits limits) { limits_ = std::move(limits); }
  /// Whether a wait has failed in that way. It is then of no use to `leave`.
  bool has_silent_rank() const { return has_silent_rank_; }

 private:
  void send_to_others(Topic topic, const Message& message);
  bool is_told_to_stop() const;

  Network& network_;
  unsigned rank_;
  unsigned size_;
  Limits limits_;
  std::atomic<bool> has_silent_rank_ = false;
  /// For each rank that has left, its last message.
  std::vector<std::optional<Message>> last_messages_;
};

// In these three, a null cluster stands for a process that works alone.

template <class Count>
uint64_t sum_over(Cluster* cluster, Topic topic, const Count& count) {
  return cluster != nullptr ? cluster->sum(topic, count) : uint64_t{count()};
}

inline bool on_all_ranks(Cluster* cluster, Topic topic, bool condition) {
  return sum_over(cluster, topic, [&] { return !condition; }) == 0;
}

/// Does the work, and shares a limit that it meets.
template <class Work>
void together(Cluster* cluster, Topic topic, const Work& work) {
  if (cluster == nullptr) return work();
  cluster->gather(topic, [&](Message&) { work(); });
}

}  // namespace vervet
