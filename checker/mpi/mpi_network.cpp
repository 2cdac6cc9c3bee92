#include "mpi/mpi_network.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <thread>

#include "support/platform/usage.hpp"

namespace vervet::mpi {
namespace {

/// A message whose words MPI may still be reading or writing.
struct Transfer {
  Message message;
  MPI_Request request = MPI_REQUEST_NULL;

  bool is_complete() {
    int complete = 0;
    MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
    return complete != 0;
  }
};

unsigned size_of(MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  return static_cast<unsigned>(size);
}

}  // namespace

/// For each rank, the oldest first.
struct MpiNetwork::Transfers {
  std::vector<std::deque<Transfer>> outgoing;
  std::vector<std::deque<Transfer>> incoming;
  size_t outgoing_words = 0;
};

MpiNetwork::MpiNetwork() : transfers_(std::make_unique<Transfers>()) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED) {
    std::cerr << "vervet: error: this MPI library cannot be called from several threads\n";
    abort(2);
  }
  int own_rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  rank_ = static_cast<unsigned>(own_rank);
  size_ = size_of(MPI_COMM_WORLD);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  ranks_on_this_machine_ = size_of(machine);
  MPI_Comm_free(&machine);
  transfers_->outgoing.resize(size_);
  transfers_->incoming.resize(size_);
}

MpiNetwork::~MpiNetwork() { MPI_Finalize(); }

void MpiNetwork::abort(int code) {
  MPI_Abort(MPI_COMM_WORLD, code);
  std::_Exit(code);
}

void MpiNetwork::send(unsigned to, Message message) {
  const std::scoped_lock lock(mutex_);
  Transfer& transfer = transfers_->outgoing[to].emplace_back(Transfer{std::move(message)});
  transfers_->outgoing_words += transfer.message.size();
  statistics_.bytes_sent += transfer.message.size() * sizeof(Word);
  // A synchronous send is complete only once it is being received, so no rank piles up messages at another.
  MPI_Issend(transfer.message.data(), static_cast<int>(transfer.message.size()), MPI_UINT64_T, static_cast<int>(to), 0,
             MPI_COMM_WORLD, &transfer.request);
}

std::optional<Message> MpiNetwork::receive(unsigned from) {
  const std::scoped_lock lock(mutex_);
  std::deque<Transfer>& incoming = transfers_->incoming[from];
  // A long message may need its sender's help to arrive, so all that have been announced are begun at once.
  while (incoming.empty() || !incoming.front().is_complete()) {
    int is_announced = 0;
    MPI_Status status;
    MPI_Iprobe(static_cast<int>(from), 0, MPI_COMM_WORLD, &is_announced, &status);
    if (is_announced == 0) {
      forget_sent_messages(from);
      return std::nullopt;
    }
    int words = 0;
    MPI_Get_count(&status, MPI_UINT64_T, &words);
    Transfer& transfer = incoming.emplace_back(Transfer{Message(static_cast<size_t>(words))});
    MPI_Irecv(transfer.message.data(), words, MPI_UINT64_T, static_cast<int>(from), 0, MPI_COMM_WORLD,
              &transfer.request);
  }
  Message message = std::move(incoming.front().message);
  incoming.pop_front();
  return message;
}

size_t MpiNetwork::words_under_way() {
  const std::scoped_lock lock(mutex_);
  for (unsigned to = 0; to < size_; ++to) forget_sent_messages(to);
  return transfers_->outgoing_words;
}

void MpiNetwork::forget_sent_messages(unsigned to) {
  std::deque<Transfer>& outgoing = transfers_->outgoing[to];
  for (; !outgoing.empty() && outgoing.front().is_complete(); outgoing.pop_front())
    transfers_->outgoing_words -= outgoing.front().message.size();
}

void MpiNetwork::wait_until(const std::function<bool()>& is_done) {
  using namespace std::chrono_literals;
  const double cpu_at_start = thread_cpu_seconds();
  double cpu_before_last_try = cpu_at_start;
  for (const auto start = std::chrono::steady_clock::now(); !is_done(); cpu_before_last_try = thread_cpu_seconds()) {
    // Sleeping would slow down a search of many small levels, and it adds little to a wait that is long already.
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited < 200us) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 8, 1ms));
    }
  }
  const std::scoped_lock lock(mutex_);
  statistics_.cpu_seconds_waiting += cpu_before_last_try - cpu_at_start;
}

MpiNetwork::Statistics MpiNetwork::statistics() {
  const std::scoped_lock lock(mutex_);
  statistics_.cpu_seconds = process_cpu_seconds();
  statistics_.peak_bytes = peak_resident_memory();
  return statistics_;
}

}  // namespace vervet::mpi
