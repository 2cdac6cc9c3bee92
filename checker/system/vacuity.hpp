// When a formula that holds has checked nothing (Beer et al., "Efficient detection of vacuity in temporal model
// checking", 2001). A trigger is the left side of an implication, or the domain and filter of an `all`, in a position
// where making it false makes the formula easier to satisfy. This file handles what lies above the atoms.
#pragma once

#include <functional>

#include "system/signature.hpp"

namespace vervet {

/// Kleene's three truth values, in an order that makes `and` the minimum and `or` the maximum.
enum class Ternary : uint8_t { False, Unknown, True };
using AtomValue = std::function<Ternary(const Formula& atom)>;

/// The value that a formula has on every run, given its atoms' values in the first state and in all later ones.
Ternary forced_value(const Formula& formula, const AtomValue& now, const AtomValue& later);

/// Where a part stands in its property. It is negative under an odd number of negations. A required one is positive,
/// and is true wherever it is looked at, if the property holds.
enum class Polarity : uint8_t { Required, Positive, Negative };
inline Polarity opposite(Polarity polarity) {
  return polarity == Polarity::Negative ? Polarity::Positive : Polarity::Negative;
}
/// The polarity of a part that may be false, though the whole is true.
inline Polarity not_required(Polarity polarity) {
  return polarity == Polarity::Required ? Polarity::Positive : polarity;
}

/// What a front end knows of the inside of its atoms.
struct AtomAnalysis {
  /// The triggers inside an atom, as atoms.
  std::function<std::vector<Formula>(const Formula& atom, Polarity polarity)> triggers;
  /// The value that constants give to every instance of an atom, in every state.
  AtomValue constant_value = [](const Formula&) { return Ternary::Unknown; };
};

/// The triggers of a property, outermost first. Each includes its context, so `p implies (q implies r)` has `p` and
/// `p and q`. Those of a temporal property are asked at the start of a run, so `always(p implies q)` has
/// `eventually(p)`. One that a constant switches off is left out, unless the property then checks nothing.
std::vector<Formula> find_triggers(const Formula& formula, PropertyKind kind, const AtomAnalysis& atoms);

/// The name of a trigger that counts only while `context` is true, or only while it is false.
std::string name_in_context(const std::string& trigger, const std::string& context, bool truth);

}  // namespace vervet
