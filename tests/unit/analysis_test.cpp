// The analyses of the IR against what random programs really do. VERVET_PROGRAMS=N tries more programs.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "evaluator.hpp"
#include "frontend/murphi/load.hpp"
#include "ir/analysis/footprint.hpp"
#include "ir/analysis/may_fail.hpp"
#include "ir/choices.hpp"
#include "random_program.hpp"
#include "support.hpp"

namespace vervet::test_support {
namespace {

using Bits = boost::dynamic_bitset<>;

uint64_t programs_to_try() {
  const char* asked = std::getenv("VERVET_PROGRAMS");  // NOLINT(concurrency-mt-unsafe): no thread is running
  return asked != nullptr ? std::stoull(asked) : affordable(150);
}

/// Tests footprints by their meaning. A step changes no bit outside its writes, and it does the same in any state that
/// agrees with this one on its reads.
class FootprintCheck {
 public:
  /// Tries an argument list of an action in a state.
  using Step = std::function<Outcome(const ir::Action&, uint64_t, const PackedState&)>;
  /// Turns bits that were taken from two states into a state.
  using Repair = std::function<PackedState(const PackedState&)>;

  FootprintCheck(const ir::Model& model, Step step, Repair repair)
      : model_(model), step_(std::move(step)), repair_(std::move(repair)) {}

  /// Returns how many steps were compared in two different states.
  size_t run(Dice dice) {
    std::vector<PackedState> states{step_(model_.starts[0], 0, PackedState(words_for(model_.state_bits))).state};
    for (int round = 0; round < 80; ++round) {
      const ir::Action action = dice.pick(model_.actions);
      const auto lists = static_cast<int>(count_argument_lists(action.effect->parameters));
      const auto list = static_cast<uint64_t>(dice.below(lists));
      const size_t index =
          states.size() - 1 - static_cast<size_t>(dice.below(std::min(3, static_cast<int>(states.size()))));
      const Outcome outcome = check(action, list, states[index], dice.pick(states));
      if (outcome.kind == Outcome::Taken && std::ranges::count(states, outcome.state) == 0)
        states.push_back(outcome.state);
    }
    return compared_;
  }

 private:
  Bits bits_of(const PackedState& state) const {
    Bits bits(state.begin(), state.end());
    bits.resize(model_.state_bits);
    return bits;
  }

  /// A state that is `state` on the bits of `kept`, and as much like `other` as it can be elsewhere.
  PackedState mix(const PackedState& state, const Bits& kept, const PackedState& other) const {
    PackedState mixed(state.size());
    boost::to_block_range((bits_of(state) & kept) | (bits_of(other) - kept), mixed.begin());
    mixed = repair_(mixed);
    return (bits_of(mixed) ^ bits_of(state)).intersects(kept) ? state : mixed;
  }

  Outcome check(const ir::Action& action, uint64_t list, const PackedState& state, const PackedState& other) {
    INFO(action.effect->name, " with argument list ", list);
    const ir::KnownBounds arguments = arguments_in_list(action.effect->parameters, list);
    const ir::Footprint guard = footprint_of(*action.guard, model_.state_bits, arguments);
    const ir::Footprint effect = effect_footprint_of(action, model_.state_bits, arguments);
    REQUIRE(guard.writes.none());
    Outcome outcome = step_(action, list, state);
    const Outcome::Kind with_same_guard = step_(action, list, mix(state, guard.reads, other)).kind;
    REQUIRE((with_same_guard == Outcome::Disabled) == (outcome.kind == Outcome::Disabled));

    const PackedState twin = mix(state, guard.reads | effect.reads, other);
    const Outcome of_twin = step_(action, list, twin);
    compared_ += twin != state ? 1U : 0U;
    REQUIRE(of_twin.kind == outcome.kind);
    if (outcome.kind != Outcome::Taken) return outcome;
    REQUIRE((of_twin.result == outcome.result));
    const Bits changed = (bits_of(state) ^ bits_of(outcome.state)) | (bits_of(twin) ^ bits_of(of_twin.state));
    REQUIRE(changed.is_subset_of(effect.writes));
    REQUIRE(changed.is_subset_of(effect_footprint_of(action, model_.state_bits).writes));
    REQUIRE(!changed.intersects(bits_of(outcome.state) ^ bits_of(of_twin.state)));
    return outcome;
  }

  const ir::Model& model_;
  Step step_;
  Repair repair_;
  size_t compared_ = 0;
};

/// What a reference stands for can vanish only if it lies in a list or an optional. The analysis charges that to the
/// statement that binds the reference, and not to each read.
bool reads_a_reference(const ir::Node& code) {
  bool found = false;
  for_each_node(code, [&](const ir::Node& node) {
    found |= node.op == ir::Op::Read && node.variable->storage == ir::Variable::Storage::Reference;
  });
  return found;
}

void check_bounds_and_failure(const ir::Node& node, const Datum* value) {
  const bool is_foreseen =
      value == nullptr ? may_fail(node) || reads_a_reference(node)
                       : node.type == nullptr || !node.type->is_scalar() ||
                             (bounds_of(node).contains(value->number) && close_bounds_of(node).contains(value->number));
  if (!is_foreseen) FAIL(node.span.quote(), std::string(value == nullptr ? " fails" : " is outside its bounds"));
}

TEST_CASE("bounds, may-fail and footprints hold in the interpreter") {
  size_t compared = 0;
  for (uint64_t seed = 0; seed < programs_to_try(); ++seed) {
    const std::string text = random_program(seed);
    INFO("seed ", seed, "\n", text);
    const std::shared_ptr<ir::Model> model = load_text(text);
    const auto step = [&](const ir::Action& action, uint64_t list, const PackedState& state) {
      const uint64_t choices = count_outcomes(*action.effect);
      const std::vector<Outcome> outcomes = interpret(*model, action, list / choices, state, check_bounds_and_failure);
      return outcomes[list % outcomes.size()];
    };
    const auto repair = [&](const PackedState& state) { return canonical_form(*model, state); };
    compared += FootprintCheck(*model, step, repair).run(Dice(seed));
  }
  CHECK(compared > 10 * programs_to_try());
}

// The interpreter has no multisets or unions, so unoptimised code, which uses no footprints, stands in for it.
TEST_CASE("footprints hold through Murphi's aliases, var parameters and multisets") {
  size_t compared = 0;
  const uint64_t programs = programs_to_try() / 3;
  for (uint64_t seed = 0; seed < programs; ++seed) {
    const std::string text = random_symmetric_murphi_model(seed);
    INFO("seed ", seed, "\n", text);
    const TemporaryFile file(".m", text);
    const auto system = codegen::compile(murphi::load({.paths = {file.path()}, .evaluator = codegen::evaluate}),
                                         codegen::Optimise::Never);
    const auto step = [&](const ir::Action& action, uint64_t list, const PackedState& state) {
      const ModelSignature& signature = system->signature();
      const uint32_t first = std::ranges::find(signature.actions, action.effect->name, &ActionInfo::name)->steps.begin;
      Range steps{first + static_cast<uint32_t>(list), first + static_cast<uint32_t>(list) + 1};
      Successors out(signature, 1);
      system->expand({state.data(), 1}, steps, out);
      if (out.count == 0) return Outcome{out.faults.empty() ? Outcome::Disabled : Outcome::Failed};
      return Outcome{Outcome::Taken, {out.state(0), out.state(0) + out.words}};
    };
    compared += FootprintCheck(system->model(), step, std::identity()).run(Dice(seed));
  }
  CHECK(compared > 10 * programs);
}

TEST_CASE("footprints tell elements, fields and members apart") {
  const auto model = load_text(R"(
    record Fork { taken: bool, uses: 0..3 }
    var forks: array[4] of Fork
    var eating: set of 0..3
    var log: list[3] of bool
    def grab(i: 0..3) { forks[i].taken = true }
    action eat(p: 0..3) when not forks[(p + 1) % 4].taken and len(log) < 3 { grab((p + 1) % 4); eating |= {p} }
  )");
  const auto bits = [&](std::initializer_list<size_t> positions) {
    Bits set(model->state_bits);
    for (const size_t position : positions) set.set(position);
    return set;
  };
  // Each fork has three bits, the set has bits 12 to 15, and the list's length 16 and 17.
  const ir::Action& eat = model->actions[0];
  const ir::KnownBounds last = arguments_in_list(eat.effect->parameters, 3);
  CHECK(footprint_of(*eat.guard, model->state_bits, last).reads == bits({0, 16, 17}));
  CHECK(effect_footprint_of(eat, model->state_bits, last).writes == bits({0, 15}));
  CHECK(effect_footprint_of(eat, model->state_bits).writes == bits({0, 3, 6, 9, 12, 13, 14, 15}));
}

}  // namespace
}  // namespace vervet::test_support
