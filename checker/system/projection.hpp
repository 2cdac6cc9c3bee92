// Expressions to look at a state through: a user's view, or what a program under test reports.
#pragma once

#include <optional>

#include "system/system.hpp"

namespace vervet {

class Projection {
 public:
  Projection() = default;
  Projection(const Projection&) = delete;
  Projection& operator=(const Projection&) = delete;
  virtual ~Projection() = default;

  /// The size of an image. States that look alike have equal images.
  virtual size_t words() const = 0;
  /// Writes the state's image, unless one of the expressions is an error there.
  virtual std::optional<Fault> look(const Word* state, Word* image) const = 0;
  /// A record with a field for each expression.
  virtual Value show(const Word* image) const = 0;
};

}  // namespace vervet
