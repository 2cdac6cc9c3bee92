#include "reduction/partial_order/dead_slots.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ir/analysis/footprint.hpp"
#include "ir/analysis/influence.hpp"

namespace vervet::partial_order {
namespace {

/// A set of the values of a control slot, a bit for each.
using ControlValues = Word;
constexpr int64_t most_control_values = 64;

/// Whether every permutation of the symmetric types leaves the type's first value as it is.
bool has_fixed_first_value(const ir::Type& type) {
  using Kind = ir::Type::Kind;
  if (!type.has_symmetry) return true;
  switch (type.kind) {
    case Kind::Symmetric: return false;
    case Kind::Union:
    case Kind::Variant: return has_fixed_first_value(*type.parts[0]);
    case Kind::Record:
      return std::ranges::all_of(type.parts, [](const ir::Type* field) { return has_fixed_first_value(*field); });
    case Kind::Array: return has_fixed_first_value(*type.element);
    case Kind::Bool:
    case Kind::Integer:
    case Kind::Enum:
    case Kind::Optional:
    case Kind::List:
    case Kind::Set:
    case Kind::Multiset:
    case Kind::Nothing: break;
  }
  return true;
}

void add_bits(std::vector<ForgottenSlots::Mask>& masks, uint64_t offset, uint64_t bits) {
  for (uint64_t bit = offset; bit < offset + bits; ++bit) {
    if (masks.empty() || masks.back().word != bit / 64) masks.push_back({bit / 64});
    masks.back().bits |= Word{1} << (bit % 64);
  }
}

class DeadSlotAnalysis {
 public:
  DeadSlotAnalysis(const ir::Model& model, const CaseTable* table, const Observations& observations)
      : model_(model), table_(table), observations_(observations), cone_(ir::influence_on_steps(model)) {}

  ForgottenSlots run() && {
    if (table_ != nullptr) index_slots();
    observe_properties();
    if (observations_.deadlock) observe_progress();
    for (const ir::Variable* variable : model_.state) {
      if (!may_be_reset(*variable) || !may_vary(*variable)) cone_.observe(variable);
    }
    if (table_ != nullptr) find_dead_slots();
    for (const ir::Variable* variable : model_.state) {
      const bool is_unobserved = !cone_.contains(variable) && variable->type->bits > 0;
      if (is_unobserved) add_bits(found_.always, variable->offset, variable->type->bits);
      if (is_unobserved || partly_dead_.contains(variable)) found_.names.push_back({variable->name, is_unobserved});
    }
    return std::move(found_);
  }

 private:
  struct SlotFacts {
    const ir::Variable* variable = nullptr;
    /// The cases of steps that depend on it, and those that assign it.
    std::vector<CaseId> readers;
    std::vector<CaseId> writers;
    /// Whether a property reads it, or it is a control.
    bool is_kept = false;
    bool is_forgotten = false;
  };

  bool is_step(CaseId id) const { return table_->owner(id).kind == Owner::Kind::Step; }

  bool may_be_reset(const ir::Variable& variable) const {
    const ir::Type& type = *variable.type->required();
    const bool keeps_bounds = !type.is_scalar() || variable.bounds.contains(type.bias());
    return keeps_bounds && (!observations_.symmetry || has_fixed_first_value(*variable.type));
  }

  /// Forgetting a variable that has only one value would only lengthen the report.
  bool may_vary(const ir::Variable& variable) const {
    const auto assigns = [&](const ir::Function* code) { return code->writes.contains(&variable); };
    return model_.starts.size() != 1 || !model_.starts[0].effect->parameters.empty() ||
           std::ranges::any_of(model_.actions, [&](const ir::Action& action) {
             return assigns(action.effect) || std::ranges::any_of(action.hooks, assigns);
           });
  }

  void index_slots() {
    slots_.resize(table_->slots().size());
    for (const ir::Variable* variable : model_.state) {
      const Range own = table_->slots().covering(variable->offset, variable->type->bits);
      for (SlotId slot = own.begin; slot < own.end; ++slot) slots_[slot].variable = variable;
    }
    for (CaseId id = 0; id < table_->size(); ++id) {
      if (!is_step(id)) continue;
      const Case& each = (*table_)[id];
      for (const SlotId slot : each.reads) slots_[slot].readers.push_back(id);
      for (const SlotValues& condition : each.conditions) slots_[condition.slot].readers.push_back(id);
      for (const SlotValues& write : each.writes) {
        SlotFacts& facts = slots_[write.slot];
        facts.writers.push_back(id);
        if (observations_.deadlock && each.may_stand_still && !facts.variable->history) facts.readers.push_back(id);
      }
    }
  }

  // ---- The cone of influence

  void observe(const ir::Function& function) {
    for (const ir::Variable* variable : function.reads) cone_.observe(variable);
    if (table_ == nullptr) return;
    for (const SlotId slot : table_->slots().covering(ir::footprint_of(*function.body, model_.state_bits).reads))
      slots_[slot].is_kept = true;
  }

  void observe_properties() {
    std::set<PredicateId> predicates;
    const auto add_atom = [&](const Formula& atom) { predicates.insert(atom.predicate); };
    for (const size_t index : observations_.properties) {
      model_.properties[index].formula.for_each_atom(add_atom);
      for (const Formula& trigger : model_.properties[index].triggers) trigger.for_each_atom(add_atom);
    }
    for (const ir::Fairness& fairness : model_.fairness) {
      for (const ir::Function* matcher : fairness.matchers) observe(*matcher);
      if (fairness.condition) predicates.insert(*fairness.condition);
    }
    for (const PredicateId predicate : predicates) observe(*model_.predicates[number_of(predicate)].function);
  }

  /// A forgotten value may decide which case of a step is taken, so the step is judged as a whole.
  void observe_progress() {
    std::set<uint32_t> may_stand_still;
    for (CaseId id = 0; table_ != nullptr && id < table_->size(); ++id) {
      if (is_step(id) && (*table_)[id].may_stand_still) may_stand_still.insert(table_->owner(id).number);
    }
    const auto is_in_doubt = [&](CaseId id) { return may_stand_still.contains(table_->owner(id).number); };
    for (const SlotFacts& slot : slots_) {
      if (!slot.variable->history && std::ranges::any_of(slot.writers, is_in_doubt)) cone_.observe(slot.variable);
    }
    for (const ir::Variable* variable : model_.state) {
      if (table_ == nullptr && !variable->history) cone_.observe(variable);
    }
  }

  // ---- Dead slots

  /// The analysis may treat the values of a symmetric type unequally, so it leaves alone what a permutation moves.
  bool may_take_part(SlotId slot) const {
    const ir::Variable& variable = *slots_[slot].variable;
    return cone_.contains(&variable) && !(observations_.symmetry && variable.type->has_symmetry);
  }

  void find_dead_slots() {
    std::map<SlotId, std::vector<std::vector<ForgottenSlots::Mask>>> dead_at;
    for (SlotId slot = 0; slot < slots_.size() && work_left_ > 0; ++slot) {
      SlotFacts& facts = slots_[slot];
      const Slot& bits = table_->slots()[slot];
      const bool is_list = bits.kind == Slot::Kind::Head || bits.kind == Slot::Kind::Tail;
      if (is_list || facts.writers.empty() || !may_take_part(slot) || !may_be_reset(*facts.variable)) continue;
      for (const SlotId control : controls_for(slot)) {
        const auto values = static_cast<size_t>(table_->slots()[control].largest) + 1;
        const ControlValues dead = facts.is_kept ? 0 : low_bits(values) & ~live_values(slot, control);
        if (dead == 0) continue;
        slots_[control].is_kept = facts.is_forgotten = true;
        partly_dead_.insert(facts.variable);
        dead_at[control].resize(values);
        for (size_t value = 0; value < values; ++value) {
          if (((dead >> value) & 1) != 0) add_bits(dead_at[control][value], bits.offset, bits.bits);
        }
      }
    }
    for (auto& [control, masks] : dead_at)
      found_.controls.push_back({table_->slots()[control].offset, table_->slots()[control].width, std::move(masks)});
  }

  /// A control must be tested by every case that reads the slot, and so by the first.
  std::vector<SlotId> controls_for(SlotId slot) const {
    const SlotFacts& facts = slots_[slot];
    std::vector<SlotId> controls;
    for (const SlotValues& test : (*table_)[(facts.readers.empty() ? facts.writers : facts.readers)[0]].conditions) {
      const Slot& control = table_->slots()[test.slot];
      if (test.slot != slot && control.kind == Slot::Kind::Scalar && control.largest < most_control_values &&
          may_take_part(test.slot) && !slots_[test.slot].is_forgotten)
        controls.push_back(test.slot);
    }
    return controls;
  }

  /// The values that a case's conditions or writes give for the control, or `otherwise` if they do not name it.
  static ControlValues values_in(const std::vector<SlotValues>& list, SlotId control, ControlValues otherwise) {
    const auto found = std::ranges::find(list, control, &SlotValues::slot);
    return found != list.end() ? found->values.below_64() : otherwise;
  }

  /// The values of the control from which the slot may be read before it is overwritten.
  ControlValues live_values(SlotId slot, SlotId control) {
    const auto allowed = [&](CaseId id) {
      work_left_ -= 1 + std::ssize((*table_)[id].conditions);
      return values_in((*table_)[id].conditions, control, ~Word{0});
    };
    ControlValues live = 0;
    for (const CaseId id : slots_[slot].readers) live |= allowed(id);
    // A case that leaves the control as it is cannot lead from a dead value to a live one.
    for (ControlValues before = 0; live != before && live != ~Word{0};) {
      before = live;
      for (const CaseId id : slots_[control].writers) {
        const Case& each = (*table_)[id];
        const ControlValues sources = allowed(id);
        if ((values_in(each.writes, control, 0) & live) != 0 && !std::ranges::binary_search(each.overwrites, slot))
          live |= sources;
      }
    }
    return live;
  }

  const ir::Model& model_;
  const CaseTable* table_;
  const Observations& observations_;
  ir::ConeOfInfluence<const ir::Variable*> cone_;
  std::vector<SlotFacts> slots_;
  std::set<const ir::Variable*> partly_dead_;
  int64_t work_left_ = 5'000'000;
  ForgottenSlots found_;
};

}  // namespace

ForgottenSlots find_forgettable(const ir::Model& model, const CaseTable* table, const Observations& observations) {
  return DeadSlotAnalysis(model, table, observations).run();
}

}  // namespace vervet::partial_order
