#include "ir/analysis/required_bits.hpp"

#include <algorithm>

namespace vervet::ir {
namespace {

const Node& first_conjunct(const Node& guard) {
  return guard.op == Op::And && !guard.args.empty() ? first_conjunct(guard[0]) : guard;
}

}  // namespace

RequiredBits required_bits(const Node& guard) {
  if (const Node& first = first_conjunct(guard); &first != &guard) return required_bits(first);
  if (guard.op != Op::Equal || guard[0].op != Op::Read || !guard[1].is_literal()) return {};
  const Variable& variable = *guard[0].variable;
  if (variable.storage != Variable::Storage::State || !variable.type->is_scalar() || !guard[1].type->is_scalar())
    return {};
  return {variable.offset, variable.type->bits,
          static_cast<Word>(guard[1].number) - static_cast<Word>(variable.type->bias())};
}

std::optional<RequiredMember> RequiredMember::of(const Action& action) {
  constexpr uint64_t few_values = 64;
  const Node& test = first_conjunct(*action.guard);
  if (test.op != Op::Contains || !test[0].type->is(Type::Kind::Set) || test[0].type->bits <= few_values)
    return std::nullopt;
  const std::optional<Digit> member = digit_for(test[1], *test[0].type->element, *action.effect);
  if (!member) return std::nullopt;
  RequiredMember required;
  required.member_ = *member;
  return required.locate(test[0], *action.effect) ? std::optional(std::move(required)) : std::nullopt;
}

std::optional<RequiredMember::Digit> RequiredMember::digit_for(const Node& argument, const Type& type,
                                                               const Function& effect) {
  const auto parameter = std::ranges::find(effect.parameters, argument.variable);
  if (argument.op != Op::Read || argument.type != &type || parameter == effect.parameters.end()) return std::nullopt;
  return Digit{count_argument_lists({parameter + 1, effect.parameters.end()}), type.count};
}

bool RequiredMember::locate(const Node& place, const Function& effect) {
  if (place.op == Op::Read) {
    offset_ += place.variable->offset;
    return place.variable->storage == Variable::Storage::State;
  }
  if (place.op == Op::Field) {
    offset_ += place[0].type->offsets[static_cast<size_t>(place.number)];
    return locate(place[0], effect);
  }
  if (place.op != Op::Index || !place[0].type->is(Type::Kind::Array)) return false;
  std::optional<Digit> index = digit_for(place[1], *place[0].type->index, effect);
  // The set must stay the same while the member goes through its values.
  if (!index || index->lists_per_value <= member_.lists_per_value) return false;
  index->stride = place[0].type->stride();
  indices_.push_back(*index);
  return locate(place[0], effect);
}

Range RequiredMember::first_possible(Range lists, const boost::dynamic_bitset<Word>& state) const {
  while (!lists.empty()) {
    uint64_t start = offset_;
    for (const Digit& index : indices_) start += index.in(lists.begin) * index.stride;
    const uint64_t end = start + member_.values;
    const uint64_t bit = start + member_.in(lists.begin);
    const auto first_list_for = [&](uint64_t later_bit) {
      const uint64_t list = ((lists.begin / member_.lists_per_value) + later_bit - bit) * member_.lists_per_value;
      return static_cast<uint32_t>(std::min<uint64_t>(list, lists.end));
    };
    uint64_t after_run = bit;
    while (after_run < end && state[after_run]) ++after_run;
    if (after_run > bit) return {lists.begin, first_list_for(after_run)};
    lists.begin = first_list_for(std::min<uint64_t>(end, state.find_next(bit)));
  }
  return lists;
}

}  // namespace vervet::ir
