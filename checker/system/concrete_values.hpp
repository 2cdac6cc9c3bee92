// The concrete values that the members of `as` types take in one run.
#pragma once

#include <map>

#include "system/shown_trace.hpp"

namespace vervet {

/// What it rewrites points into it. A type's values depend only on the seed and that type.
class ConcreteValues {
 public:
  explicit ConcreteValues(uint64_t seed) : seed_(seed) {}

  /// A different Integer or Text for each member. The symmetric type must have a generator.
  const std::vector<Value>& of(const SymmetricType& symmetric_type) const { return drawn(symmetric_type).values; }
  /// Puts other values in place of those drawn, as for a stored trace or while shrinking.
  void replace(const SymmetricType& symmetric_type, std::vector<Value> values);

  /// Members of `as` types become their values, and an array that one indexes gets those as its keys.
  void rewrite(Value& value) const;
  void rewrite(ShownStep& step) const;
  /// The result refers to this object.
  ShownTrace rewritten(ShownTrace trace) const;

 private:
  struct Drawn {
    std::vector<Value> values;
    std::vector<std::string> keys;
  };
  static Drawn with_keys(std::vector<Value> values);
  const Drawn& drawn(const SymmetricType& symmetric_type) const;

  uint64_t seed_;
  mutable std::map<const SymmetricType*, Drawn> drawn_;
};

}  // namespace vervet
