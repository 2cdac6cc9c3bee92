#include "verify/diff/alignment.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "ir/choices.hpp"

namespace vervet {
namespace {

using ir::no_rank;

struct ModelAction {
  const ir::Action* code;
  const ActionInfo* info;
};

std::vector<ModelAction> actions_of(const codegen::CompiledModel& system, bool starts) {
  const ir::Model& model = system.model();
  size_t index = starts ? 0 : model.starts.size();
  std::vector<ModelAction> actions;
  for (const ir::Action& action : starts ? model.starts : model.actions) {
    actions.push_back({&action, &system.signature().actions[index++]});
  }
  return actions;
}

class StepAligner {
 public:
  explicit StepAligner(Alignment& alignment) : alignment_(alignment) {}

  /// Actions that share a name, as Murphi's rules may, are matched in their order.
  void add_actions(const std::vector<ModelAction>& olds, const std::vector<ModelAction>& news, bool ignore_names) {
    first_extensible_ = alignment_.mappings.size();
    const auto key = [&](const ModelAction& action) {
      return std::pair(ignore_names ? "" : action.info->name, action.info->parameters.size());
    };
    std::map<std::pair<std::string, size_t>, std::deque<ModelAction>> waiting;
    for (const ModelAction& action : news) waiting[key(action)].push_back(action);
    for (const ModelAction& action : olds) {
      std::deque<ModelAction>& namesakes = waiting[key(action)];
      if (namesakes.empty()) {
        add({.old_first = StepId{action.info->steps.begin}}, action.info->steps.size());
        continue;
      }
      add_pair(action, namesakes.front());
      namesakes.pop_front();
    }
    for (const auto& entry : waiting) {
      for (const ModelAction& action : entry.second)
        add({.new_first = StepId{action.info->steps.begin}}, action.info->steps.size());
    }
  }

 private:
  void add_pair(const ModelAction& old_action, const ModelAction& new_action) {
    const ir::Action& a = *old_action.code;
    const ir::Action& b = *new_action.code;
    StepMapping both{.old_first = StepId{old_action.info->steps.begin},
                     .new_first = StepId{new_action.info->steps.begin}};
    both.comparing.one_lacks_result = (a.effect->result == nullptr) != (b.effect->result == nullptr);
    both.comparing.same_code = a.effect == b.effect && a.guard == b.guard && a.hooks == b.hooks;
    if (a.effect->result != nullptr && b.effect->result != nullptr && !both.comparing.same_code) {
      both.comparing.result = alignment_.results.size();
      alignment_.results.emplace_back(*a.effect->result, 0, *b.effect->result, 0);
    }
    const auto ranked_alike = [](const ir::Variable* x, const ir::Variable* y) {
      return ValueEquivalence(*x->type, 0, *y->type, 0).is_bitwise();
    };
    const std::vector<size_t> sources = match_arguments(a, b);
    for (size_t i = 0; i < sources.size(); ++i) {
      both.comparing.observed_differently |=
          old_action.info->parameters[sources[i]].observed != new_action.info->parameters[i].observed;
    }
    const auto depends_on_state = [](const ModelAction& action) {
      return choice_of(*action.code->effect) != nullptr || action.info->has_slots();
    };
    if (!both.comparing.same_code && (depends_on_state(old_action) || depends_on_state(new_action))) {
      both.comparing.by_outcome = alignment_.action_pairs.size();
      alignment_.action_pairs.push_back({old_action.info->steps, new_action.info->steps, sources});
      add({.old_first = both.old_first, .comparing = both.comparing}, old_action.info->steps.size());
      add({.new_first = both.new_first, .comparing = both.comparing}, new_action.info->steps.size());
    } else if (std::ranges::is_sorted(sources) &&
               std::ranges::equal(a.effect->parameters, b.effect->parameters, ranked_alike)) {
      add(both, old_action.info->steps.size());
    } else {
      add_argument_lists(both, *old_action.info, *new_action.info, sources);
    }
  }

  void add_argument_lists(StepMapping both, const ActionInfo& from, const ActionInfo& to,
                          const std::vector<size_t>& sources) {
    std::vector<std::vector<uint32_t>> matches;
    for (size_t i = 0; i < from.parameters.size(); ++i)
      matches.push_back(ir::match_values(from.parameters[sources[i]], to.parameters[i]));
    std::vector<bool> matched(to.steps.size());
    for (uint32_t list = 0; list < from.steps.size(); ++list) {
      const std::vector<uint32_t> ranks = argument_ranks(from.parameters, list);
      uint32_t other = 0;
      for (size_t i = 0; i < ranks.size() && other != no_rank; ++i) {
        const uint32_t rank = matches[i][ranks[sources[i]]];
        other = rank == no_rank ? no_rank : (other * to.parameters[i].size) + rank;
      }
      if (other != no_rank) matched[other] = true;
      both.old_first = StepId{from.steps.begin + list};
      both.new_first = other == no_rank ? no_step : StepId{to.steps.begin + other};
      add(both, 1);
    }
    for (uint32_t list = 0; list < to.steps.size(); ++list) {
      if (!matched[list]) add({.new_first = StepId{to.steps.begin + list}}, 1);
    }
  }

  /// Lengthens the last mapping where this one only continues it.
  void add(StepMapping next, uint32_t count) {
    if (count == 0) return;
    next.steps = {alignment_.steps, alignment_.steps + count};
    alignment_.steps = next.steps.end;
    if (alignment_.mappings.size() > first_extensible_) {
      StepMapping& last = alignment_.mappings.back();
      if (last.in_old(next.steps.begin) == next.old_first && last.in_new(next.steps.begin) == next.new_first &&
          last.comparing == next.comparing) {
        last.steps.end = next.steps.end;
        return;
      }
    }
    alignment_.mappings.push_back(next);
  }

  Alignment& alignment_;
  /// A mapping of starts must not be extended with other steps.
  size_t first_extensible_ = 0;
};

/// Exactly one of the two is set.
struct NamedValue {
  const ir::Variable* variable = nullptr;
  const ir::Function* function = nullptr;

  const std::string& name() const { return variable != nullptr ? variable->name : function->name; }
  bool depends_on(const std::set<const ir::Variable*>& variables) const {
    const auto is_among = [&](const ir::Variable* one) { return variables.contains(one); };
    return variable != nullptr ? is_among(variable) : std::ranges::any_of(function->reads, is_among);
  }

  ComparedValue compile(const codegen::CompiledModel& system) const {
    if (variable != nullptr) return {variable->type, variable->offset};
    return {function->result, 0, system.projection({function})};
  }
};

/// The names that a program under test may report. As in a test, a variable hides a function of the same name.
std::vector<NamedValue> named_values_of(const ir::Model& model) {
  std::vector<NamedValue> values;
  std::set<std::string_view> names;
  for (const ir::Variable* variable : model.state) {
    names.insert(variable->name);
    values.push_back({.variable = variable});
  }
  for (const ir::Function* function : model.observables) {
    if (names.insert(function->name).second) values.push_back({.function = function});
  }
  return values;
}

std::set<const ir::Variable*> assigned_by_actions(const ir::Model& model) {
  std::set<const ir::Variable*> assigned;
  for (const ir::Action& action : model.actions) {
    assigned.insert(action.effect->writes.begin(), action.effect->writes.end());
    for (const ir::Function* hook : action.hooks) assigned.insert(hook->writes.begin(), hook->writes.end());
  }
  return assigned;
}

void align_values(const codegen::CompiledModel& old_system, const codegen::CompiledModel& new_system,
                  Alignment& alignment) {
  std::set<const ir::Variable*> changing = assigned_by_actions(old_system.model());
  changing.merge(assigned_by_actions(new_system.model()));
  std::map<std::string_view, NamedValue> unmatched;
  for (const NamedValue& value : named_values_of(new_system.model())) unmatched.emplace(value.name(), value);
  for (const NamedValue& in_old : named_values_of(old_system.model())) {
    const auto match = unmatched.extract(in_old.name());
    if (match.empty()) {
      alignment.unshared.push_back(in_old.name());
      continue;
    }
    const NamedValue& in_new = match.mapped();
    alignment.shares_state |= in_old.depends_on(changing) || in_new.depends_on(changing);
    // A mutant shares the functions that it did not change, and all the variables, with its original.
    if (in_old.function != nullptr && in_old.function == in_new.function) continue;
    ComparedValue a = in_old.compile(old_system);
    ComparedValue b = in_new.compile(new_system);
    ValueEquivalence equivalence(*a.type, a.offset, *b.type, b.offset);
    auto& shared = in_old.variable != nullptr && in_new.variable != nullptr ? alignment.variables : alignment.functions;
    shared.push_back({in_old.name(), std::move(a), std::move(b), std::move(equivalence)});
  }
  for (const auto& entry : unmatched) alignment.unshared.emplace_back(entry.first);
  std::ranges::sort(alignment.unshared);
}

bool is_stored_alike(const SharedValue& variable) {
  return variable.equivalence.is_bitwise() && variable.in_old.offset == variable.in_new.offset;
}

}  // namespace

const Word* ComparedValue::evaluate(const Word* state, std::vector<Word>& image, const std::atomic<bool>* stop) const {
  if (projection == nullptr) return state;
  image.assign(projection->words(), 0);
  const std::optional<Fault> fault = projection->project(state, image.data(), stop);
  return fault ? nullptr : image.data();
}

Alignment::Alignment(const codegen::CompiledModel& old_system, const codegen::CompiledModel& new_system) {
  const ir::Model& old_model = old_system.model();
  const ir::Model& new_model = new_system.model();
  StepAligner aligner(*this);
  const bool one_start_each = old_model.starts.size() == 1 && new_model.starts.size() == 1;
  aligner.add_actions(actions_of(old_system, true), actions_of(new_system, true), one_start_each);
  starts = steps;
  aligner.add_actions(actions_of(old_system, false), actions_of(new_system, false), false);

  align_values(old_system, new_system, *this);
  same_layout = variables.size() == old_model.state.size() && variables.size() == new_model.state.size() &&
                std::ranges::all_of(variables, is_stored_alike);
  has_bounds = old_model.imposed_bound.has_value() || new_model.imposed_bound.has_value();
}

bool Alignment::functions_agree(const Word* old_state, const Word* new_state, const std::atomic<bool>* stop) const {
  thread_local std::vector<Word> old_image;
  thread_local std::vector<Word> new_image;
  return std::ranges::all_of(functions, [&](const SharedValue& function) {
    const Word* a = function.in_old.evaluate(old_state, old_image, stop);
    const Word* b = function.in_new.evaluate(new_state, new_image, stop);
    // A function that is an error in both models agrees.
    return a != nullptr && b != nullptr ? function.equivalence.holds(a, b) : a == b;
  });
}

const StepMapping& Alignment::mapping_of(uint32_t step) const {
  return *std::ranges::upper_bound(mappings, step, {}, [](const StepMapping& mapping) { return mapping.steps.end; });
}

}  // namespace vervet
