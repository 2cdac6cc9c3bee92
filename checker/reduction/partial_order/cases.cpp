#include "reduction/partial_order/cases.hpp"

#include <algorithm>
#include <map>

#include "ir/analysis/footprint.hpp"

namespace vervet::partial_order {

CaseSplitter::CaseSplitter(const ir::Model& model, const Slots& slots, uint64_t pieces)
    : model_(model),
      slots_(slots),
      work_for_each_(std::clamp<int64_t>(8'000'000 / static_cast<int64_t>(pieces + 1), 100, 100'000)),
      has_few_pieces_(pieces <= 5'000) {}

std::vector<Case> CaseSplitter::of_step(size_t action, uint64_t list) {
  const ir::Action& code = model_.actions[action];
  const auto run = [&](Executor& executor, const Path& path) {
    executor.run_step(code, action, list);
    return path.end() != Path::End::Disabled;
  };
  return split(&code, run, [&] {
    if (has_few_pieces_) return footprint_of_step(code, ir::arguments_in_list(code.effect->parameters, list));
    if (!shared_footprint_) shared_footprint_ = footprint_of_step(code, {});
    return *shared_footprint_;
  });
}

std::vector<Case> CaseSplitter::of_instance(const ir::Function& predicate, uint64_t instance, Sought sought) {
  const auto run = [&](Executor& executor, const Path& path) {
    const Sought value = executor.run_predicate(predicate, instance) ? Sought::True : Sought::False;
    return path.has_ended() || sought == value || sought == Sought::Both;
  };
  return split(&predicate, run, [&] {
    const ir::KnownBounds arguments = ir::arguments_in_list(predicate.parameters, instance);
    return Case{.reads = slots_.covering(ir::footprint_of(*predicate.body, model_.state_bits, arguments).reads)};
  });
}

Case CaseSplitter::of_all_instances(const ir::Function& predicate) const {
  return {.reads = slots_.covering(ir::footprint_of(*predicate.body, model_.state_bits).reads)};
}

Case CaseSplitter::footprint_of_step(const ir::Action& action, const ir::KnownBounds& arguments) const {
  const ir::Footprint guard = ir::footprint_of(*action.guard, model_.state_bits, arguments);
  const ir::Footprint effect = ir::effect_footprint_of(action, model_.state_bits, arguments);
  Case whole{.reads = slots_.covering(guard.reads | effect.reads)};
  for (const SlotId slot : slots_.covering(guard.writes | effect.writes))
    whole.writes.push_back({slot, slots_[slot].values()});
  return whole;
}

std::vector<Case> CaseSplitter::split(const void* code, const std::function<bool(Executor&, const Path&)>& run,
                                      const std::function<Case()>& rest) {
  if (std::exchange(last_code_, code) != code) {
    precision_ = Precision::Indices;
    shared_footprint_.reset();
  }
  for (const Precision precision : {Precision::Indices, Precision::Branches, Precision::Guard, Precision::FirstForks}) {
    if (precision < precision_) continue;
    precision_ = precision;
    if (auto cases = try_split(precision, run, rest)) return std::move(*cases);
  }
  return {rest()};
}

std::optional<std::vector<Case>> CaseSplitter::try_split(Precision precision,
                                                         const std::function<bool(Executor&, const Path&)>& run,
                                                         const std::function<Case()>& rest) const {
  constexpr size_t most_cases = 300;
  int64_t work_left = work_for_each_;
  Path path(slots_);
  Executor executor(slots_, path, precision, work_left);
  std::vector<Case> cases;
  std::map<std::vector<SlotValues>, size_t> case_with;
  std::optional<Case> footprint;
  bool has_hidden_guard = false;
  do {
    const bool is_needed = run(executor, path) || path.may_have_failed();
    if (work_left < 0 || cases.size() > most_cases) return std::nullopt;
    has_hidden_guard |= path.has_hidden_fork() && path.end() == Path::End::Disabled;
    if (!is_needed) continue;
    Case found = path.summary();
    if (path.end() == Path::End::Unknown) found.absorb(footprint ? *footprint : footprint.emplace(rest()));
    const auto [entry, is_new] = case_with.try_emplace(found.conditions, cases.size());
    if (is_new) {
      cases.push_back(std::move(found));
    } else {
      cases[entry->second].absorb(found);
      cases[entry->second].surely_moves &= found.surely_moves;
    }
  } while (path.restart());
  for (Case& each : cases) each.surely_moves &= !has_hidden_guard;
  return cases;
}

}  // namespace vervet::partial_order
