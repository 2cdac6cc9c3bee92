// Expressions that are evaluated on a state: a user's view, or what a program under test reports.
#pragma once

#include <atomic>
#include <optional>

#include "system/system.hpp"

namespace vervet {

class Projection {
 public:
  Projection() = default;
  Projection(const Projection&) = delete;
  Projection& operator=(const Projection&) = delete;
  virtual ~Projection() = default;

  /// The size of an image: the packed values of the expressions. Two images are equal if their values are.
  virtual size_t words() const = 0;
  /// Writes the state's image over zeros, unless one of the expressions is an error there.
  /// Code that runs long gives up, as if it had failed, once `stop` is set.
  virtual std::optional<Fault> project(const Word* state, Word* image,
                                       const std::atomic<bool>* stop = nullptr) const = 0;
  /// A record with a field for each expression.
  virtual Value show(const Word* image) const = 0;
};

}  // namespace vervet
