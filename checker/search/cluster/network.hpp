// All that a search needs from the machines that share it. Each process is a *rank*, as MPI calls it.
#pragma once

#include <functional>
#include <optional>

#include "search/cluster/message.hpp"

namespace vervet {

/// The messages from one rank to another arrive in order. Several threads may call this at once.
class Network {
 public:
  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  /// The ranks are numbered from 0.
  virtual unsigned rank() const = 0;
  virtual unsigned size() const = 0;

  // These three return at once.
  virtual void send(unsigned to, Message message) = 0;
  virtual std::optional<Message> receive(unsigned from) = 0;
  /// The size of the messages that this rank has sent, and that no rank has begun to receive.
  virtual size_t words_under_way() = 0;

  /// Asks `is_done` again and again, and lets other processes run in between.
  virtual void wait_until(const std::function<bool()>& is_done) = 0;
};

}  // namespace vervet
