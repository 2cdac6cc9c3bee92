#include "reduction/symmetry/reduction.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reduction/symmetry/audit.hpp"
#include "reduction/symmetry/canonical.hpp"
#include "reduction/symmetry/referee.hpp"
#include "support/text.hpp"

namespace vervet::symmetry {
namespace {

/// Each state costs at least a step for each value.
constexpr uint64_t largest_family = 4096;

uint32_t rename_arguments(const Group& group, std::span<const Variable* const> parameters, uint64_t list,
                          const Renaming& renaming) {
  uint64_t renamed = 0;
  uint64_t weight = 1;
  for (size_t i = parameters.size(); i-- > 0;) {
    const Type& type = *parameters[i]->type;
    renamed += group.rename(type, list / weight % type.count, renaming) * weight;
    weight *= type.count;
  }
  return static_cast<uint32_t>(renamed);
}

std::vector<uint32_t> find_leaders(const Group& group, std::span<const Variable* const> parameters) {
  std::vector<uint32_t> leaders(count_argument_lists(parameters), UINT32_MAX);
  const std::vector<Renaming> generators = group.generators();
  for (uint32_t leader = 0; leader < leaders.size(); ++leader) {
    for (std::vector pending{leader}; !pending.empty();) {
      const uint32_t list = pending.back();
      pending.pop_back();
      if (leaders[list] != UINT32_MAX) continue;
      leaders[list] = leader;
      for (const Renaming& renaming : generators)
        pending.push_back(rename_arguments(group, parameters, list, renaming));
    }
  }
  return leaders;
}

class Reduction final : public Symmetry {
 public:
  Reduction(const codegen::NativeSystem& system, std::function<void(const Diagnostic&)> warn)
      : system_(system), model_(system.model()), warn_(std::move(warn)) {}

  bool prepare(std::span<const size_t> properties) override {
    if (is_refuted()) {
      uphold(*referee_->upheld());
    } else {
      choose_types(properties);
    }
    appoint_referee();
    if (types_.empty()) return false;
    layout_.emplace(layout_for(types_));
    for (const size_t index : properties) {
      if (model_.properties[index].heading.kind == PropertyKind::Reachable)
        leaders_[index] = find_leaders(layout_->group, model_.properties[index].parameters);
    }
    return true;
  }

  const System& instrumented_system() const override {
    return referee_ ? *referee_ : static_cast<const System&>(system_);
  }
  bool is_refuted() const override { return referee_ && referee_->upheld() != nullptr; }
  std::unique_ptr<Canonicaliser> canonicaliser(const std::atomic<bool>* stop) const override {
    return make_canonicaliser(*layout_, stop);
  }
  std::span<const uint32_t> orbit_representatives(size_t property) const override { return leaders_.at(property); }

 private:
  void choose_types(std::span<const size_t> properties) {
    types_.clear();
    provisos_.clear();
    for (const Variable* variable : model_.state) find_symmetric_types(*variable->type, types_);
    for (const Variable* variable : model_.state) {
      for (const Type* type : symmetric_types_in(*variable->type)) {
        if (type->count > largest_family)
          uphold({variable->span, {type}, fmt::format("it has more than {} values", with_commas(largest_family))});
      }
    }
    if (types_.empty()) return;
    const Program program(model_, properties);
    // A trial may run the code of a property that is not checked, and so is not tested.
    const bool tests_all = !program.has_trials() || properties.size() == model_.properties.size();
    for (Objection& objection : audit(program, types_)) {
      if (objection.proviso && tests_all) {
        provisos_.push_back(std::move(objection));
      } else {
        uphold(objection);
      }
    }
    for (const size_t index : properties) {
      if (model_.properties[index].heading.kind == PropertyKind::Reachable)
        require_even_starts(model_.properties[index]);
    }
  }

  void appoint_referee() {
    referee_.reset();
    std::erase_if(provisos_, [&](const Objection& objection) { return !concerns_any(objection); });
    try {
      if (!provisos_.empty()) referee_.emplace(system_, provisos_);
    } catch (const InputError&) {
      // With its tests, the code is past the limit on locals.
      for (const Objection& objection : provisos_) uphold(objection);
    }
  }

  /// That one value gets somewhere shows that all do, but only if the starts favour none of them.
  void require_even_starts(const ir::Property& property) {
    for (const Variable* parameter : property.parameters) {
      for (const Type* type : symmetric_types_in(*parameter->type)) {
        if (std::ranges::count(types_, type) > 0 && !starts_are_closed_under(type))
          uphold({parameter->span, {type}, "this asks about each value, and the initial states favour some"});
      }
    }
  }

  bool starts_are_closed_under(const Type* type) {
    const Layout layout = layout_for({type});
    std::vector<Word> state(layout.words + 1);
    std::set<std::vector<Word>> starts;
    const std::vector<Word> blank(layout.words);
    Successors found(system_.signature(), 16);
    for (Range steps = system_.signature().starts; !steps.empty();) {
      system_.expand({blank.data(), 1}, steps, found);
      for (size_t i = 0; i < found.count; ++i) {
        std::copy_n(found.state(i), layout.words, state.begin());
        starts.insert(state);
      }
    }
    return std::ranges::all_of(layout.group.generators(), [&](const Renaming& renaming) {
      return std::ranges::all_of(starts, [&](const std::vector<Word>& start) {
        layout.rename(start.data(), renaming, state.data());
        return starts.contains(state);
      });
    });
  }

  Layout layout_for(std::vector<const Type*> types) const {
    std::vector<Part> parts;
    for (const Variable* variable : model_.state) parts.push_back({variable->type, variable->offset});
    return {Group(std::move(types)), parts, model_.state_bits};
  }

  bool concerns_any(const Objection& objection) const {
    return std::ranges::find_first_of(objection.types, types_) != objection.types.end();
  }

  void uphold(const Objection& objection) {
    std::vector<std::string> names;
    for (const Type* type : objection.types) {
      if (std::erase(types_, type) > 0) names.push_back(fmt::format("'{}'", to_string(*type)));
    }
    if (names.empty() || !warn_) return;
    warn_({objection.span, fmt::format("searching without the symmetry of {}: {}", join(names), objection.reason)});
  }

  const codegen::NativeSystem& system_;
  const ir::Model& model_;
  std::function<void(const Diagnostic&)> warn_;
  std::vector<const Type*> types_;
  std::vector<Objection> provisos_;
  std::optional<Referee> referee_;
  std::optional<Layout> layout_;
  std::map<size_t, std::vector<uint32_t>> leaders_;
};

}  // namespace

std::unique_ptr<Symmetry> symmetry_of(const codegen::NativeSystem& system,
                                      std::function<void(const Diagnostic&)> warn) {
  return std::make_unique<Reduction>(system, std::move(warn));
}

}  // namespace vervet::symmetry
