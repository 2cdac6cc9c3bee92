#include "testing/conformance/member_uses.hpp"

#include <algorithm>

#include "ir/generated_types.hpp"
#include "ir/unpack.hpp"
#include "support/text.hpp"
#include "testing/id_table.hpp"

namespace vervet::testing {
namespace {

/// A text that is equal for equal values, with two members of the type in each other's places.
std::string swapped_text(const Value& value, const SymmetricType& type, uint32_t one, uint32_t other) {
  const bool is_of_the_type = value.symmetric_type == &type;
  if (is_of_the_type && value.kind == Value::Kind::Symmetric && (value.number == one || value.number == other))
    return member_of(type, int64_t{one} + other - value.number);
  if (value.items.empty()) return to_string(value);
  std::vector<std::string> parts;
  parts.reserve(value.items.size());
  for (const Value& item : value.items) parts.push_back(swapped_text(item, type, one, other));
  if (is_of_the_type) std::swap(parts[one], parts[other]);
  if (value.kind == Value::Kind::Set) std::ranges::sort(parts);
  return value.text + '(' + join(parts) + ')';
}

}  // namespace

MemberUses::MemberUses(const codegen::CompiledModel& system, std::span<const Word> starts)
    : system_(system), words_(system.signature().words()), types_(ir::as_types(system.model())) {
  for (const ir::Type* type : types_) at_starts_.resize(at_starts_.size() + type->symmetric_type.size);
  for (const ir::Variable* variable : system.model().state) {
    if (variable->type->has_symmetry && !starts.empty())
      variables_.emplace_back(variable, ir::unpack(*variable->type, starts.data(), variable->offset));
  }
  for (size_t at = 0; at < starts.size(); at += words_) mark(&starts[at], KnownSet::Use::InARoot, at_starts_);
}

void MemberUses::mark(const Word* state, KnownSet::Use use, std::vector<KnownSet::Use>& uses) const {
  for (const auto& [variable, start] : variables_) {
    const Value value = ir::unpack(*variable->type, state, variable->offset);
    size_t index = 0;
    for (const ir::Type* type : types_) {
      for (uint32_t member = 0; member < type->symmetric_type.size; ++member, ++index) {
        if (uses[index] < use && !is_unused(value, &start, {&type->symmetric_type, member})) uses[index] = use;
      }
    }
  }
}

KnownSet::Use MemberUses::of(KnownSet& set, const SymmetricType& type, uint32_t member) const {
  if (set.uses.empty()) {
    set.uses = at_starts_;
    for (size_t at = 0; at < set.states.words.size(); at += words_) {
      const bool is_root = at < set.states.root_words;
      mark(&set.states.words[at], is_root ? KnownSet::Use::InARoot : KnownSet::Use::AfterHiddenSteps, set.uses);
    }
  }
  size_t first = 0;
  for (size_t i = 0; &types_[i]->symmetric_type != &type; ++i) first += types_[i]->symmetric_type.size;
  return set.uses[first + member];
}

bool MemberUses::are_interchangeable(KnownSet& set, const SymmetricType& type, uint32_t one, uint32_t other) const {
  if (std::max(of(set, type, one), of(set, type, other)) != KnownSet::Use::InARoot) return true;
  const auto [known, is_new] = set.swaps.try_emplace({&type, one, other});
  if (!is_new) return known->second;
  std::set<std::string> plain;
  std::set<std::string> swapped;
  for (size_t at = 0; at < set.states.words.size(); at += words_) {
    const Value state = system_.show_state(&set.states.words[at]);
    plain.insert(swapped_text(state, type, one, one));
    swapped.insert(swapped_text(state, type, one, other));
  }
  return known->second = plain == swapped;
}

}  // namespace vervet::testing
