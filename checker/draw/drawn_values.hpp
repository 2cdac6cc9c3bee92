// The concrete values that the members of `as` types take in one run.
#pragma once

#include <map>

#include "system/shown_trace.hpp"

namespace vervet {

/// What it rewrites points into it. A type's values depend only on the seed and that type.
class DrawnValues {
 public:
  explicit DrawnValues(uint64_t seed) : seed_(seed) {}

  /// A different Integer or Text for each member. The family must have an appearance.
  const std::vector<Value>& of(const Family& family) const { return drawn(family).values; }
  /// Puts other values in place of those drawn, as for a stored trace or while shrinking.
  void replace(const Family& family, std::vector<Value> values);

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
  const Drawn& drawn(const Family& family) const;

  uint64_t seed_;
  mutable std::map<const Family*, Drawn> drawn_;
};

}  // namespace vervet
