#include "reduction/symmetry/reduction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "reduction/symmetry/audit.hpp"
#include "reduction/symmetry/canonical.hpp"
#include "reduction/symmetry/instrumented_system.hpp"
#include "reduction/symmetry/refined_types.hpp"
#include "search/store/state_interner.hpp"
#include "support/text.hpp"
#include "system/expansion.hpp"

namespace vervet::symmetry {
namespace {

/// Canonicalising a state takes at least a step for each value.
constexpr uint64_t largest_reduced_type = 4096;

uint32_t permute_arguments(const Group& group, std::span<const Variable* const> parameters, uint64_t list,
                           const Permutation& permutation) {
  uint64_t permuted = 0;
  uint64_t weight = 1;
  for (size_t i = parameters.size(); i-- > 0;) {
    const Type& type = *parameters[i]->type;
    permuted += group.permute(type, list / weight % type.count, permutation) * weight;
    weight *= type.count;
  }
  return static_cast<uint32_t>(permuted);
}

/// For each argument list, the least one in its orbit.
std::vector<uint32_t> find_representatives(const Group& group, std::span<const Variable* const> parameters) {
  std::vector<uint32_t> representatives(count_argument_lists(parameters), UINT32_MAX);
  const std::vector<Permutation> generators = group.generators();
  for (uint32_t least = 0; least < representatives.size(); ++least) {
    for (std::vector pending{least}; !pending.empty();) {
      const uint32_t list = pending.back();
      pending.pop_back();
      if (representatives[list] != UINT32_MAX) continue;
      representatives[list] = least;
      for (const Permutation& generator : generators)
        pending.push_back(permute_arguments(group, parameters, list, generator));
    }
  }
  return representatives;
}

/// Whether each permutation turns every initial state into an initial state.
bool starts_are_symmetric(const TransitionSystem& system, const Layout& layout, Budget& budget) {
  const ModelSignature& signature = system.signature();
  const std::vector<Permutation> generators = layout.group.generators();
  std::vector<Word> state(layout.words + 1);
  std::vector<Word> image(layout.words + 1);
  const auto moves_state = [&](const Permutation& generator) {
    layout.permute(state.data(), generator, image.data());
    return image != state;
  };
  // A state that no permutation moves is the image of no other, so it need not be kept.
  StateInterner moved(signature.state_bits, budget.memory());
  const std::vector<Word> blank(layout.words);
  Successors starts(signature, max_batch);
  starts.stop = &budget.stop_flag();
  expand_all(system, {blank.data(), 1}, signature.starts, starts, [&] {
    for (size_t i = 0; i < starts.count; ++i) {
      std::copy_n(starts.state(i), layout.words, state.begin());
      if (std::ranges::any_of(generators, moves_state)) moved.intern(state.data());
    }
    return true;
  });
  for (uint32_t id = 0; id < moved.size(); ++id) {
    budget.throw_if_stopped();
    moved.load(StateId{id}, state.data());
    for (const Permutation& generator : generators) {
      if (moves_state(generator) && !moved.find(image.data())) return false;
    }
  }
  return true;
}

/// The code that a search for these properties runs once it has its initial states.
ir::ReachableCode code_to_audit(const ir::Model& model, std::span<const size_t> properties) {
  std::vector<const Node*> roots;
  for (const ir::Action& action : model.actions) {
    roots.push_back(action.guard);
    roots.push_back(action.effect->body);
    for (const ir::Function* hook : action.hooks) roots.push_back(hook->body);
  }
  const auto add_atom = [&](const Formula& atom) {
    roots.push_back(model.predicates[number_of(atom.predicate)].function->body);
  };
  for (const size_t index : properties) {
    model.properties[index].formula.for_each_atom(add_atom);
    for (const Formula& trigger : model.properties[index].triggers) trigger.for_each_atom(add_atom);
  }
  return ir::ReachableCode(roots);
}

class SymmetryReduction final : public Symmetry {
 public:
  SymmetryReduction(const codegen::CompiledModel& system, std::function<void(const Diagnostic&)> warn)
      : system_(system), model_(system.model()), warn_(std::move(warn)) {}

  bool prepare(std::span<const size_t> properties, Budget& budget) override {
    try {
      if (is_refuted()) {
        disable_reduction(*instrumented_->confirmed_break());
      } else {
        choose_types(properties, budget);
      }
      instrument_system();
      if (types_.empty()) return false;
      layout_.emplace(layout_for(types_));
      for (const size_t index : properties) {
        budget.throw_if_stopped();
        if (model_.properties[index].heading.kind == PropertyKind::Reachable)
          representatives_[index] = find_representatives(layout_->group, model_.properties[index].parameters);
      }
      return true;
    } catch (const Stopped&) {
      // The search meets the same limit at once, and reports it.
      instrumented_.reset();
      return false;
    }
  }

  const TransitionSystem& instrumented_system() const override {
    if (instrumented_) return *instrumented_;
    return system_;
  }
  const TransitionSystem& instrumented_code() const override { return instrumented_ ? instrumented_->code() : system_; }
  std::optional<size_t> refutation() const override {
    return instrumented_ ? instrumented_->confirmed() : std::nullopt;
  }
  void refute(size_t part) const override {
    if (instrumented_) instrumented_->confirm(part);
  }
  std::unique_ptr<Canonicaliser> canonicaliser(const std::atomic<bool>* stop,
                                               std::pmr::memory_resource* memory) const override {
    return make_canonicaliser(*layout_, stop, memory);
  }
  std::span<const uint32_t> orbit_representatives(size_t property) const override {
    return representatives_.at(property);
  }

 private:
  void choose_types(std::span<const size_t> properties, Budget& budget) {
    types_.clear();
    conditional_breaks_.clear();
    for (const Variable* variable : model_.state) find_symmetric_types(*variable->type, types_);
    for (const Variable* variable : model_.state) {
      for (const Type* type : symmetric_types_in(*variable->type)) {
        if (type->count <= largest_reduced_type) continue;
        disable_reduction(
            {variable->span, {type}, "it has more than " + with_commas(largest_reduced_type) + " values"});
      }
    }
    if (types_.empty()) return;
    const ir::ReachableCode code = code_to_audit(model_, properties);
    // A trial may run the code of a property that is not checked, and so is not tested.
    const bool tests_all = !code.has_trials() || properties.size() == model_.properties.size();
    for (SymmetryBreak& found : audit(code, types_, budget)) {
      if (found.condition && tests_all) {
        conditional_breaks_.push_back(std::move(found));
      } else {
        disable_reduction(found);
      }
    }
    for (size_t index = 0; index < model_.refinements.size(); ++index) {
      const auto is_its_part = [&](size_t property) {
        return model_.properties[property].heading.name == model_.refinements[index].name;
      };
      if (std::ranges::any_of(properties, is_its_part)) require_symmetric_counterparts(index, budget);
    }
    std::set<const Type*> examined;
    for (const size_t index : properties) {
      if (model_.properties[index].heading.kind != PropertyKind::Reachable) continue;
      for (const Variable* parameter : model_.properties[index].parameters) {
        for (const Type* type : symmetric_types_in(*parameter->type)) {
          if (is_reduced(type) && examined.insert(type).second) require_symmetric_starts(type, parameter->span, budget);
        }
      }
    }
  }

  /// The refined model runs untested, so its symmetry must be plain from its code.
  void require_symmetric_counterparts(size_t index, Budget& budget) {
    const ir::Refinement& refinement = model_.refinements[index];
    const ir::Model& abstract = *refinement.abstract;
    const ir::ReachableCode code = code_to_audit(abstract, {});
    const auto counterparts = counterparts_in(model_, refinement);
    for (const Type* ours : std::vector(types_)) {
      if (!counterparts.contains(ours)) continue;
      const Type* theirs = counterparts.at(ours);
      const Span& span = refinement.mapping.empty() ? model_.state[0]->span : refinement.mapping[0]->span;
      if (theirs == nullptr) {
        disable_reduction({span, {ours}, refinement.path + " has no symmetric type with just these values"});
      } else if (const auto breaks = audit(code, std::array{theirs}, budget); !breaks.empty()) {
        disable_reduction({breaks[0].span, {ours}, breaks[0].reason});
      } else if (!starts_are_symmetric(system_.refined(index), layout_of(abstract, {theirs}), budget)) {
        disable_reduction({abstract.starts[0].effect->span, {ours}, "these initial states favour some values"});
      }
    }
  }

  /// That one value gets somewhere shows that all do, but only if the initial states favour none of them.
  void require_symmetric_starts(const Type* type, const Span& parameter, Budget& budget) {
    try {
      if (starts_are_symmetric(system_, layout_for({type}), budget)) return;
      disable_reduction({parameter, {type}, "this asks about each value, and the initial states favour some"});
    } catch (const std::bad_alloc&) {
      disable_reduction({parameter, {type}, "this asks about each value, and the initial states do not fit in memory"});
    }
  }

  void instrument_system() {
    instrumented_.reset();
    std::erase_if(conditional_breaks_, [&](const SymmetryBreak& found) {
      return std::ranges::none_of(found.types, [&](const Type* type) { return is_reduced(type); });
    });
    try {
      if (!conditional_breaks_.empty()) instrumented_.emplace(system_, conditional_breaks_);
    } catch (const InputError&) {
      // With its tests, the code is past the limit on locals.
      for (const SymmetryBreak& found : conditional_breaks_) disable_reduction(found);
    }
  }

  static Layout layout_of(const ir::Model& model, std::vector<const Type*> types) {
    std::vector<Part> parts;
    for (const Variable* variable : model.state) parts.push_back({variable->type, variable->offset});
    return {Group(std::move(types)), parts, model.state_bits};
  }
  Layout layout_for(std::vector<const Type*> types) const { return layout_of(model_, std::move(types)); }

  bool is_reduced(const Type* type) const { return std::ranges::count(types_, type) > 0; }

  void disable_reduction(const SymmetryBreak& found) {
    std::vector<std::string> names;
    for (const Type* type : found.types) {
      if (std::erase(types_, type) > 0) names.push_back(fmt::format("'{}'", to_string(*type)));
    }
    if (names.empty() || !warn_) return;
    warn_({found.span, fmt::format("searching without the symmetry of {}: {}", join(names), found.reason)});
  }

  const codegen::CompiledModel& system_;
  const ir::Model& model_;
  std::function<void(const Diagnostic&)> warn_;
  /// The types that are still reduced.
  std::vector<const Type*> types_;
  std::vector<SymmetryBreak> conditional_breaks_;
  std::optional<InstrumentedSystem> instrumented_;
  std::optional<Layout> layout_;
  std::map<size_t, std::vector<uint32_t>> representatives_;
};

}  // namespace

std::unique_ptr<Symmetry> symmetry_of(const codegen::CompiledModel& system,
                                      std::function<void(const Diagnostic&)> warn) {
  return std::make_unique<SymmetryReduction>(system, std::move(warn));
}

}  // namespace vervet::symmetry
