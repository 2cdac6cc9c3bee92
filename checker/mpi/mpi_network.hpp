// The network of a cluster, on MPI. Only mpi_network.cpp includes mpi.h.
#pragma once

#include <memory>
#include <mutex>

#include "search/cluster/network.hpp"

namespace vervet::mpi {

/// A process has one, which starts and ends MPI. If MPI fails, or a rank dies, `mpirun` ends all the ranks.
class MpiNetwork final : public Network {
 public:
  struct Statistics {
    uint64_t bytes_sent = 0;
    /// The time of the whole process, and the part of it that went to asking in vain for messages.
    double cpu_seconds = 0;
    double cpu_seconds_waiting = 0;
    uint64_t peak_bytes = 0;
  };

  MpiNetwork();
  ~MpiNetwork() override;

  unsigned rank() const override { return rank_; }
  unsigned size() const override { return size_; }
  void send(unsigned to, Message message) override;
  std::optional<Message> receive(unsigned from) override;
  size_t words_under_way() override;
  void wait_until(const std::function<bool()>& is_done) override;

  unsigned ranks_on_this_machine() const { return ranks_on_this_machine_; }
  Statistics statistics();
  /// Ends every rank at once.
  [[noreturn]] static void abort(int code);

 private:
  struct Transfers;

  void forget_sent_messages(unsigned to);

  unsigned rank_ = 0;
  unsigned size_ = 0;
  unsigned ranks_on_this_machine_ = 0;
  /// It guards MPI and the rest.
  std::mutex mutex_;
  std::unique_ptr<Transfers> transfers_;
  Statistics statistics_;
};

}  // namespace vervet::mpi
