#include "reduction/partial_order/cases.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/analysis/footprint.hpp"

namespace vervet::partial_order {

CaseSplitter::CaseSplitter(const ir::Model& model, const Slots& slots, uint64_t pieces)
    : model_(model),
      slots_(slots),
      work_for_each_(std::clamp<int64_t>(8'000'000 / static_cast<int64_t>(pieces + 1), 100, 100'000)),
      has_few_pieces_(pieces <= 5'000) {}

std::vector<Case> CaseSplitter::of_step(size_t action, uint64_t list) {
  const ir::Action& step = model_.actions[action];
  const auto run = [&](Executor& executor, const Path& path) {
    executor.run_step(step, action, list);
    if (path.end() == Path::End::Unknown) return Needs::WholeFootprint;
    return path.end() != Path::End::Disabled || path.may_have_failed() ? Needs::OwnCase : Needs::Nothing;
  };
  const auto footprint = [&] {
    if (has_few_pieces_) return footprint_of_step(step, ir::arguments_in_list(step.effect->parameters, list));
    if (!shared_footprint_) shared_footprint_ = footprint_of_step(step, {});
    return *shared_footprint_;
  };
  return split(*step.effect, {run, footprint, true});
}

std::vector<Case> CaseSplitter::of_instance(const ir::Function& predicate, uint64_t instance, Sought sought) {
  const std::optional<bool> wanted = sought.is_false && sought.is_true ? std::nullopt : std::optional(sought.is_true);
  const auto run = [&](Executor& executor, const Path& path) {
    const bool is_shown = executor.run_predicate(predicate, instance, wanted);
    // Whether the predicate gets as far as an error depends on the operands that this path left out.
    const bool may_be_error = path.end() == Path::End::Failed || path.may_have_failed();
    if (path.end() == Path::End::Unknown || (may_be_error && sought.is_error)) return Needs::WholeFootprint;
    return !path.has_ended() && is_shown && (sought.is_false || sought.is_true) ? Needs::OwnCase : Needs::Nothing;
  };
  const auto footprint = [&] {
    if (!has_few_pieces_)
      return shared_footprint_ ? *shared_footprint_ : shared_footprint_.emplace(of_all_instances(predicate));
    const ir::KnownBounds arguments = ir::arguments_in_list(predicate.parameters, instance);
    return Case{.reads = slots_.covering(ir::footprint_of(*predicate.body, model_.state_bits, arguments).reads)};
  };
  return split(predicate, {run, footprint, false});
}

Case CaseSplitter::of_all_instances(const ir::Function& predicate) const {
  return {.reads = slots_.covering(ir::footprint_of(*predicate.body, model_.state_bits).reads)};
}

Case CaseSplitter::footprint_of_step(const ir::Action& action, const ir::KnownBounds& arguments) const {
  const ir::Footprint guard = ir::footprint_of(*action.guard, model_.state_bits, arguments);
  const ir::Footprint effect = ir::effect_footprint_of(action, model_.state_bits, arguments);
  Case whole{.reads = slots_.covering(guard.reads | effect.reads), .may_stand_still = true, .may_fail = true};
  for (const SlotId slot : slots_.covering(guard.writes | effect.writes))
    whole.writes.push_back({slot, slots_[slot].values()});
  return whole;
}

std::vector<Case> CaseSplitter::split(const ir::Function& function, const Code& code) {
  if (std::exchange(last_function_, &function) != &function) {
    precision_ = Precision::Indices;
    shared_footprint_.reset();
  }
  for (const Precision precision : {Precision::Indices, Precision::Branches, Precision::Guard, Precision::FirstForks}) {
    if (precision < precision_ || (!code.is_step && precision >= Precision::Guard)) continue;
    precision_ = precision;
    if (auto cases = try_split(precision, code)) return std::move(*cases);
  }
  return {code.footprint()};
}

std::optional<std::vector<Case>> CaseSplitter::try_split(Precision precision, const Code& code) const {
  const size_t most_cases = code.is_step ? 300 : 3'000;
  int64_t work_left = work_for_each_;
  Path path(slots_);
  Executor executor(slots_, path, precision, work_left);
  std::vector<Case> cases;
  std::map<std::vector<SlotValues>, size_t> case_with;
  std::optional<Case> footprint;
  bool has_hidden_guard = false;
  do {
    const Needs needs = code.run(executor, path);
    if (work_left < 0 || cases.size() > most_cases) return std::nullopt;
    has_hidden_guard |= path.has_hidden_fork() && path.end() == Path::End::Disabled;
    if (needs == Needs::Nothing) continue;
    Case found = path.summary();
    if (needs == Needs::WholeFootprint) found.absorb(footprint ? *footprint : footprint.emplace(code.footprint()));
    work_left -= std::ssize(found.reads) + std::ssize(found.writes);
    const bool may_share = code.is_step || needs == Needs::WholeFootprint;
    const size_t index = may_share ? case_with.try_emplace(found.conditions, cases.size()).first->second : cases.size();
    if (index == cases.size()) {
      cases.push_back(std::move(found));
    } else {
      cases[index].merge(found);
    }
  } while (path.restart());
  for (Case& each : cases) each.surely_moves &= !has_hidden_guard;
  return cases;
}

}  // namespace vervet::partial_order
