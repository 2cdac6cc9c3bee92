// A C++ type does not say which values it takes, so most bits of an `int` or an enum never change. Short random runs
// guess which do, and the search stores those alone. Every successor is checked against the guess, so a wrong one
// costs time and never a state. Narrow states sort as the wide ones do, so the traces are the same either way.
#pragma once

#include <memory>

#include "system/system.hpp"

namespace vervet::api::detail {

struct BitsInUse {
  void add(const Word* state) {
    if (usual.empty()) usual.assign(state, state + varying.size());
    for (size_t i = 0; i < varying.size(); ++i) varying[i] |= state[i] ^ usual[i];
  }

  std::vector<Word> varying;
  /// Any one state.
  std::vector<Word> usual;
};

/// Thrown out of the search, with a wide state that the guess has no room for.
struct TooNarrow {
  std::vector<Word> state;
};

bool can_narrow(const ModelSignature& signature);
BitsInUse sample_bits(const System& system);
/// It refers to `wide`. Null where it would save no word.
std::unique_ptr<System> narrow(const System& wide, const BitsInUse& bits);

}  // namespace vervet::api::detail
