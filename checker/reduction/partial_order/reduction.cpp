#include "reduction/partial_order/reduction.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "codegen/compiled_model.hpp"
#include "reduction/partial_order/cases.hpp"
#include "reduction/partial_order/dead_slots.hpp"
#include "reduction/partial_order/stubborn_sets.hpp"

namespace vervet::partial_order {
namespace {

using Scope = PredicateInfo::Scope;

/// Whether a formula cannot tell how often a state repeats (Peled and Wilke, 1997).
bool ignores_stuttering(const Formula& formula, const ModelSignature& signature) {
  if (formula.op == Formula::Op::Atom) return signature.predicate(formula.predicate).scope == Scope::State;
  return !formula.is_next() && !formula.within && std::ranges::all_of(formula.operands, [&](const Formula& part) {
    return ignores_stuttering(part, signature);
  });
}

bool is_preserved(const PropertyInfo& property, const ModelSignature& signature) {
  constexpr std::array safety{PropertyKind::Invariant, PropertyKind::Step,      PropertyKind::Reachable,
                              PropertyKind::Final,     PropertyKind::Initially, PropertyKind::Disabled};
  if (property.heading.kind != PropertyKind::Ltl)
    return !property.is_temporal() && std::ranges::count(safety, property.heading.kind) > 0;
  const auto is_fit = [&](const Formula& formula) { return ignores_stuttering(formula, signature); };
  return is_fit(property.formula) && std::ranges::all_of(property.triggers, is_fit);
}

class TableBuilder {
 public:
  TableBuilder(const codegen::CompiledModel& system, const Slots& slots, CaseTable& table, const Budget& budget)
      : model_(system.model()),
        signature_(system.signature()),
        slots_(slots),
        table_(table),
        budget_(budget),
        watched_in_step_(model_.actions.size()) {}

  /// Returns false if the table would be too large.
  bool build(std::span<const size_t> properties) {
    for (const size_t index : properties) add_property(static_cast<uint32_t>(index));
    CaseSplitter splitter(model_, slots_, signature_.steps.size());
    for (size_t action = 0; action < model_.actions.size(); ++action) {
      const Range steps = signature_.actions[model_.starts.size() + action].steps;
      for (uint32_t step = steps.begin; step < steps.end && has_room(); ++step) {
        std::vector<Case> cases = splitter.of_step(action, step - steps.begin);
        for (Case& each : cases) each.absorb(watched_in_step_[action]);
        table_.add({.number = step}, std::move(cases));
      }
    }
    table_.index_steps();
    return has_room();
  }

 private:
  bool has_room() const {
    constexpr size_t most_accesses = 2'000'000;
    return table_.accesses() <= most_accesses && !budget_.stopped();
  }

  void add_property(uint32_t index) {
    const PropertyInfo& property = signature_.properties[index];
    const PropertyKind kind = property.heading.kind;
    if (kind == PropertyKind::Initially) return;
    if (kind == PropertyKind::Ltl) {
      std::set<PredicateId> atoms;
      const auto add_atom = [&](const Formula& atom) { atoms.insert(atom.predicate); };
      property.formula.for_each_atom(add_atom);
      for (const Formula& trigger : property.triggers) trigger.for_each_atom(add_atom);
      for (const PredicateId atom : atoms) watch(atom, {Owner::Kind::Atom, 0, index}, {true, true});
      return;
    }
    const PredicateId predicate = property.formula.predicate;
    if (kind == PropertyKind::Reachable) {
      watch(predicate, {Owner::Kind::Witness, 0, index}, {.is_true = true});
    } else if (kind != PropertyKind::Final) {
      watch(predicate, {Owner::Kind::Invariant, 0, index}, {.is_false = true});
    } else if (signature_.predicate(predicate).can_fail) {
      // Its value matters only in a state that cannot change, and all of those are kept.
      watch(predicate, {Owner::Kind::ErrorsOnly, 0, index}, {});
    }
    for (uint32_t i = 0; i < property.triggers.size(); ++i)
      watch(property.triggers[i].predicate, {Owner::Kind::Trigger, i, index}, {.is_true = true});
  }

  void watch(PredicateId id, Owner owner, Sought sought) {
    const PredicateInfo& predicate = signature_.predicate(id);
    const ir::Function& function = *model_.predicates[number_of(id)].function;
    CaseSplitter splitter(model_, slots_, uint64_t{predicate.instances} * signature_.predicates.size());
    if (predicate.scope != Scope::State)
      watch_in_steps(signature_.properties[owner.property], splitter.of_all_instances(function));
    if (predicate.scope == Scope::Transition) return;
    owner.can_fail = sought.is_error = predicate.can_fail;
    for (uint32_t instance = 0; instance < predicate.instances && has_room(); ++instance) {
      if (owner.kind == Owner::Kind::Witness) owner.number = instance;
      table_.add(owner, splitter.of_instance(function, instance, sought));
    }
  }

  /// What a property reads on a step counts as read by that step.
  void watch_in_steps(const PropertyInfo& property, const Case& reads) {
    for (size_t action = 0; action < model_.actions.size(); ++action) {
      const Range own = signature_.actions[model_.starts.size() + action].steps;
      const auto overlaps = [&](Range steps) { return steps.begin < own.end && own.begin < steps.end; };
      if (property.steps.empty() || std::ranges::any_of(property.steps, overlaps))
        watched_in_step_[action].absorb(reads);
    }
  }

  const ir::Model& model_;
  const ModelSignature& signature_;
  const Slots& slots_;
  CaseTable& table_;
  const Budget& budget_;
  /// For each action.
  std::vector<Case> watched_in_step_;
};

class StubbornReduction final : public PartialOrder {
 public:
  bool prepare(const TransitionSystem& system, const Observations& observations, const Budget& budget) override {
    table_.reset();
    system_ = dynamic_cast<const codegen::CompiledModel*>(&system);
    if (system_ != nullptr && !system_->model().has_sound_bounds) system_ = nullptr;
    constexpr uint32_t most_steps = 250'000;
    const ModelSignature& signature = system.signature();
    if (system_ == nullptr || signature.steps.size() > most_steps) return false;
    may_ignore_steps_ = observations.may_ignore_steps;
    const auto is_fit = [&](size_t index) { return is_preserved(signature.properties[index], signature); };
    const bool are_preserved = std::ranges::all_of(observations.properties, is_fit);
    // Forgetting needs the cases of the steps in any event.
    table_.emplace(slots_.emplace(system_->model()));
    TableBuilder builder(*system_, *slots_, *table_, budget);
    if (!builder.build(are_preserved ? observations.properties : std::span<const size_t>())) table_.reset();
    return are_preserved && table_.has_value();
  }

  ForgottenSlots forgettable(const Observations& observations) const override {
    if (system_ == nullptr) return {};
    return find_forgettable(system_->model(), table_ ? &*table_ : nullptr, observations);
  }

  std::unique_ptr<StepSelector> selector(const SearchStatus& known, const std::atomic<bool>& stop) const override {
    return stubborn_set_selector(table_.value(), *system_, may_ignore_steps_, known, stop);
  }

 private:
  const codegen::CompiledModel* system_ = nullptr;
  bool may_ignore_steps_ = false;
  std::optional<Slots> slots_;
  std::optional<CaseTable> table_;
};

}  // namespace

std::unique_ptr<PartialOrder> stubborn_set_reduction() { return std::make_unique<StubbornReduction>(); }

}  // namespace vervet::partial_order
