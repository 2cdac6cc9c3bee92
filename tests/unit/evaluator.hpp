// A slow, obvious interpreter of the IR, on unpacked values. Generated code and the analyses are tested against it.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "datum.hpp"
#include "ir/model.hpp"

namespace vervet::test_support {

using PackedState = std::vector<Word>;

struct Outcome {
  enum Kind : uint8_t { Disabled, Failed, Taken, Cut, Discarded } kind = Disabled;
  PackedState state;
  Datum result;

  bool operator==(const Outcome&) const = default;
};

/// Is told of each node that has been evaluated. The value is null if that was an error.
using Observer = std::function<void(const ir::Node&, const Datum*)>;

/// The one packed form of the values that a state holds. Bits that belong to no value become zero.
PackedState canonical_form(const ir::Model& model, const PackedState& state);

/// Tries an action with the argument list of this number, which does not count its choice. There is one outcome for
/// each way in which its picks can go, in their order. Successors are in their canonical form.
std::vector<Outcome> interpret(const ir::Model& model, const ir::Action& action, uint64_t list,
                               const PackedState& state, const Observer& observer = {});
/// Runs a function that has no parameters.
Outcome interpret(const ir::Model& model, const ir::Function& function, const PackedState& state);

}  // namespace vervet::test_support
