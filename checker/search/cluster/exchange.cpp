#include "search/cluster/exchange.hpp"

#include <algorithm>
#include <utility>

namespace vervet {
namespace {

constexpr Topic parcel_topic = "parcel";
constexpr Topic answer_topic = "answer";
constexpr Topic finished_topic = "finished";
constexpr Topic given_up_topic = "given up";

constexpr size_t words_in_parcel = 16384;
/// A rank may run this far ahead, as it has to while another rank's store is growing.
constexpr size_t most_words_under_way = size_t{1} << 19;

}  // namespace

Exchange::Exchange(Cluster& cluster, const Partition& partition, size_t words, unsigned threads)
    : cluster_(cluster),
      partition_(partition),
      words_(words),
      capacity_(std::max<size_t>(1, words_in_parcel / words)),
      outboxes_(threads) {}

void Exchange::begin(Round round) {
  round_ = std::move(round);
  has_announced_end_ = false;
  is_given_up_ = false;
  for (Outbox& outbox : outboxes_) std::ranges::fill(outbox.counts, 0);
  for (unsigned rank = 0; rank < cluster_.size(); ++rank) {
    if (rank != cluster_.rank()) senders_.push_back(rank);
  }
}

void Exchange::post(size_t thread, const Successors& successors, StateId first_source) {
  Outbox& outbox = outboxes_[thread];
  const size_t rows = cluster_.size() * capacity_;
  outbox.states.resize(rows * words_);
  if (round_.on_answer) outbox.sources.resize(rows);
  outbox.counts.resize(cluster_.size());
  switch (words_) {
    case 1: return sort_into_outbox<1>(thread, successors, first_source);
    case 2: return sort_into_outbox<2>(thread, successors, first_source);
    case 3: return sort_into_outbox<3>(thread, successors, first_source);
    case 4: return sort_into_outbox<4>(thread, successors, first_source);
    default: return sort_into_outbox<0>(thread, successors, first_source);
  }
}

/// This is for states of `Words` words, or of any width where `Words` is 0.
template <size_t Words>
void Exchange::sort_into_outbox(size_t thread, const Successors& successors, StateId first_source) {
  // With these copies, the compiler need not load the fields again after each store.
  const size_t words = Words > 0 ? Words : words_;
  const size_t capacity = capacity_;
  Word* const states = outboxes_[thread].states.data();
  Word* const sources = round_.on_answer ? outboxes_[thread].sources.data() : nullptr;
  size_t* const counts = outboxes_[thread].counts.data();
  const Word* state = successors.states.data();
  for (uint32_t i = 0, end = successors.count; i < end; ++i, state += words) {
    const unsigned owner = partition_.owner_of({state, words});
    const size_t count = counts[owner]++;
    const size_t row = (owner * capacity) + count;
    for (size_t word = 0; word < words; ++word) states[(row * words) + word] = state[word];
    if (sources != nullptr) sources[row] = Word{number_of(first_source)} + successors.origins[i].source;
    if (count + 1 == capacity) flush(thread);
  }
}

/// The outboxes fill at the same pace, so all go at once, and the network is asked once for what has come.
void Exchange::flush(size_t thread) {
  Outbox& outbox = outboxes_[thread];
  // This rank's own states come last, so that the others need not wait for theirs.
  for (unsigned i = 1; i <= outbox.counts.size(); ++i) {
    const unsigned to = (cluster_.rank() + i) % cluster_.size();
    if (outbox.counts[to] == 0) continue;
    const Parcel parcel{&outbox.states[to * capacity_ * words_], std::exchange(outbox.counts[to], 0),
                        round_.on_answer ? &outbox.sources[to * capacity_] : nullptr};
    if (to == cluster_.rank()) {
      open(thread, to, parcel);
      continue;
    }
    Message message;
    message.reserve((parcel.count * (words_ + (parcel.sources != nullptr ? 1 : 0))) + 1);
    message.assign(parcel.states, parcel.states + (parcel.count * words_));
    if (parcel.sources != nullptr) message.insert(message.end(), parcel.sources, parcel.sources + parcel.count);
    cluster_.send(to, parcel_topic, std::move(message));
  }
  receive_until(thread, [&] { return cluster_.words_under_way() <= most_words_under_way; });
}

/// A rank goes on receiving while it waits, so two ranks never wait for each other.
void Exchange::receive_until(size_t thread, const std::function<bool()>& is_done) {
  while (true) {
    std::optional<Arrival> arrival;
    cluster_.wait_until([&] {
      arrival = next_parcel();
      return arrival || is_given_up_ || is_done();
    });
    if (is_given_up_) throw SearchEnded();
    if (!arrival) return;
    const Message& message = arrival->message;
    const size_t count = message.size() / (words_ + (round_.on_answer ? 1 : 0));
    open(thread, arrival->from, {message.data(), count, round_.on_answer ? &message[count * words_] : nullptr});
  }
}

/// It also takes in the other messages of the round.
std::optional<Exchange::Arrival> Exchange::next_parcel() {
  const std::scoped_lock lock(mutex_);
  for (size_t silent = 0; silent < senders_.size();) {
    next_sender_ = (next_sender_ + 1) % senders_.size();
    const unsigned from = senders_[next_sender_];
    std::optional<Message> message = cluster_.receive(from);
    silent = message ? 0 : silent + 1;
    if (!message) continue;
    const Word topic = message->back();
    message->pop_back();
    if (topic == parcel_topic.code()) return Arrival{from, std::move(*message)};
    if (topic == answer_topic.code() && round_.on_answer) {
      round_.on_answer(*message);
    } else if (topic == finished_topic.code() || topic == given_up_topic.code()) {
      if (topic == given_up_topic.code()) is_given_up_ = true;
      std::erase(senders_, from);
    } else {
      Cluster::refuse_message(from);
    }
  }
  return std::nullopt;
}

void Exchange::open(size_t thread, unsigned from, const Parcel& parcel) {
  Message answer = round_.on_parcel(thread, parcel);
  if (answer.empty()) return;
  if (from != cluster_.rank()) return cluster_.send(from, answer_topic, std::move(answer));
  const std::scoped_lock lock(mutex_);
  round_.on_answer(answer);
}

void Exchange::finish() {
  for (size_t thread = 0; thread < outboxes_.size(); ++thread) {
    if (!outboxes_[thread].counts.empty()) flush(thread);
  }
  announce_end(false);
  receive_until(0, [&] { return senders_.empty(); });
}

void Exchange::end() {
  if (!has_announced_end_) announce_end(true);
  receive_to_the_end();
  if (!round_.on_answer) return;
  // A rank answers the last parcels after it has announced its end, so the answers need an end of their own.
  begin(std::move(round_));
  announce_end(false);
  receive_to_the_end();
}

void Exchange::announce_end(bool gives_up) {
  has_announced_end_ = true;
  for (unsigned to = 0; to < cluster_.size(); ++to) {
    if (to != cluster_.rank()) cluster_.send(to, gives_up ? given_up_topic : finished_topic, {});
  }
}

void Exchange::receive_to_the_end() {
  cluster_.wait_until([&] {
    while (next_parcel()) continue;
    return senders_.empty();
  });
}

}  // namespace vervet
