// The concrete values that the members of `as` types take in one run.
#pragma once

#include <map>

#include "system/shown_trace.hpp"

namespace vervet {

/// A type's values depend only on the seed and that type. A Value that has been rewritten points into this object.
class ConcreteValues {
 public:
  /// `types` are those whose values a test lists. Any other type gets its values when they are first needed.
  explicit ConcreteValues(uint64_t seed, std::vector<const SymmetricType*> types = {})
      : seed_(seed), types_(std::move(types)) {}

  std::span<const SymmetricType* const> types() const { return types_; }

  /// A different Integer or Text for each member. The symmetric type must have a generator.
  const std::vector<Value>& of(const SymmetricType& symmetric_type) const { return members_of(symmetric_type).values; }
  /// Puts other values in place of the random ones, as for a stored trace or while shrinking.
  void replace(const SymmetricType& symmetric_type, std::vector<Value> values);

  /// Members of `as` types become their values, and an array that one indexes gets those as its keys.
  void rewrite(Value& value) const;
  void rewrite(ShownStep& step) const;
  /// The result refers to this object.
  ShownTrace rewritten(ShownTrace trace) const;

 private:
  struct Members {
    std::vector<Value> values;
    std::vector<std::string> keys;
  };
  static Members with_keys(std::vector<Value> values);
  const Members& members_of(const SymmetricType& symmetric_type) const;

  uint64_t seed_;
  std::vector<const SymmetricType*> types_;
  mutable std::map<const SymmetricType*, Members> members_;
};

}  // namespace vervet
