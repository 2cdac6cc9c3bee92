// `refines`: the property that this model implements another.
#pragma once

#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/resolve.hpp"

namespace vervet::vet {

/// The model that refines the one which is being resolved.
class Refiner {
 public:
  /// A constant's value as a model would write it, and where it comes from.
  struct Given {
    std::string text;
    Span span;
  };

  Refiner() = default;
  Refiner(const Refiner&) = delete;
  Refiner& operator=(const Refiner&) = delete;
  virtual ~Refiner() = default;

  virtual const ir::Types& types() const = 0;
  /// The value that it gives a constant, if any. `is_replaced` says whether an import's `with` gives one too.
  virtual std::optional<Given> constant(const std::string& name, const Syntax& declaration, bool is_replaced) = 0;
  /// This is called once all the declarations have been checked, unless one has an error.
  virtual void finish(Resolution& refined, const Names& names) = 0;
};

void resolve_refinement(Context& context, const Syntax& declaration, const SourceProvider& provider);

}  // namespace vervet::vet
