// Takes each successor to the rank that owns it, which a hash of the state decides (Stern and Dill, "Parallelizing the
// Murphi verifier", 1997). States travel in parcels while a round goes on, so a rank seldom waits for another before
// the round's end, and it takes no more memory for a wide level than for a narrow one.
#pragma once

#include <mutex>

#include "search/cluster/cluster.hpp"
#include "search/cluster/partition.hpp"
#include "search/store/store.hpp"
#include "system/system.hpp"

namespace vervet {

/// Thrown out of a round once the search, on this rank or another, has noted why it ends.
struct SearchEnded : std::exception {};

/// Some states, at the rank that owns them.
struct Parcel {
  const Word* states = nullptr;
  size_t count = 0;
  /// If the round asks for them, the id that each state's predecessor has on the rank that sent it. Else null.
  const Word* sources = nullptr;
};

class Exchange {
 public:
  struct Round {
    /// It is called on the threads that post, and returns the answer for the sender, which may be empty.
    std::function<Message(size_t thread, const Parcel&)> on_parcel;
    /// If this is set, parcels have their sources. It is called on one thread at a time.
    std::function<void(const Message&)> on_answer;
  };

  Exchange(Cluster& cluster, const Partition& partition, size_t words, unsigned threads);

  // All ranks go through these in turn. Only `post` may be called on several threads.

  void begin(Round round);
  /// `first_source` is the id of the first state of the batch. This throws SearchEnded if another rank has given up.
  void post(size_t thread, const Successors& successors, StateId first_source);
  /// Sends what is left, and receives until every rank has done so. It throws like `post`.
  void finish();
  /// If `finish` was skipped or has thrown, this tells the others that this rank gives up, and drops what they send.
  void end();

 private:
  /// The states that one thread has yet to send. Each rank has `capacity_` rows.
  struct Outbox {
    std::vector<Word> states;
    std::vector<Word> sources;
    std::vector<size_t> counts;
  };
  struct Arrival {
    unsigned from = 0;
    Message message;
  };

  template <size_t Words>
  void sort_into_outbox(size_t thread, const Successors& successors, StateId first_source);
  void flush(size_t thread);
  void receive_until(size_t thread, const std::function<bool()>& is_done);
  std::optional<Arrival> next_parcel();
  void open(size_t thread, unsigned from, const Parcel& parcel);
  void announce_end(bool gives_up);
  void receive_to_the_end();

  Cluster& cluster_;
  const Partition& partition_;
  size_t words_;
  size_t capacity_;
  std::vector<Outbox> outboxes_;
  Round round_;
  bool has_announced_end_ = false;
  std::atomic<bool> is_given_up_ = false;
  /// It guards the rest.
  std::mutex mutex_;
  /// The ranks that may still send something in this round.
  std::vector<unsigned> senders_;
  size_t next_sender_ = 0;
};

}  // namespace vervet
