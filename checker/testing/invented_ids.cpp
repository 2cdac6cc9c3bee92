#include "testing/invented_ids.hpp"

#include <algorithm>
#include <utility>

namespace vervet::testing {
namespace {

using Use = IdTable::Use;

/// A start may single out a member, and then its arrays do not say what an unused one has.
void level_entries(Value& start, const Value& blank) {
  if (is_opaque(start) && std::ranges::adjacent_find(start.items, std::not_equal_to()) != start.items.end())
    start = blank;
  if (start.items.size() != blank.items.size()) return;
  for (size_t i = 0; i < start.items.size(); ++i) level_entries(start.items[i], blank.items[i]);
}

bool is_among_parts(const Value& state, Member member) {
  std::vector<Member> parts;
  add_members(state, parts);
  return std::ranges::count(parts, member) > 0;
}

void add_opaque_types(const Value& value, std::set<const SymmetricType*>& types) {
  if (is_opaque(value)) types.insert(value.symmetric_type);
  for (const Value& item : value.items) add_opaque_types(item, types);
}

}  // namespace

Value unused_entries(const Presenter& system, size_t words, Value start) {
  level_entries(start, system.show_state(std::vector<Word>(words).data()));
  return start;
}

bool may_have_ids(const ModelSignature& signature, const Parameter& parameter) {
  if (!signature.has_opaque_types || parameter.size == 0) return false;
  const Value::Kind kind = parameter.value(parameter.size - 1).kind;
  return kind != Value::Kind::Integer && kind != Value::Kind::Bool;
}

void InventedIds::begin_run(std::span<const Word> state) {
  table_ = {};
  start_state_.assign(state.begin(), state.end());
  start_ = unused_entries(system_, state.size(), system_.show_state(state.data()));
}

void InventedIds::forget_history() {
  history_.clear();
  requests_ = 0;
}

std::vector<Member> InventedIds::members_in_arguments(const Word* state, StepId step, bool observed) const {
  const std::vector<Parameter>& parameters = system_.signature().action_of(step).parameters;
  const NamedValues arguments = show_step(system_, state, step).arguments;
  std::vector<Member> members;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].observed == observed) add_members(arguments[i].second, members);
  }
  return members;
}

std::vector<Member> InventedIds::members_sent(const Word* state, StepId step) const {
  return members_in_arguments(state, step, false);
}

std::vector<Member> InventedIds::members_given(const Expectation& expected) const {
  if (expected.source == nullptr) return {};
  std::vector<Member> members = members_in_arguments(expected.source, expected.step, true);
  if (expected.result != nullptr) add_members(system_.show_result(expected.step, expected.result), members);
  return members;
}

bool InventedIds::lacks_id(const Word* state, StepId step) const {
  const bool is_start = system_.signature().starts.contains(number_of(step));
  return std::ranges::any_of(members_sent(state, step), [&](Member member) {
    const Use use = is_start ? Use::Unbound : table_.use_of(member);
    return use == Use::Unbound || (use == Use::Finished && !is_unused(system_.show_state(state), &start_, member));
  });
}

bool InventedIds::sends_finished_id(const Word* state, StepId step) const {
  const auto is_finished = [&](Member member) { return table_.use_of(member) == Use::Finished; };
  return std::ranges::any_of(members_sent(state, step), is_finished) && !lacks_id(state, step);
}

void InventedIds::hold(const Word* state, StepId step) {
  for (const Member member : members_sent(state, step)) {
    if (table_.use_of(member) != Use::Finished) continue;
    table_.set_use(member, Use::Live);
    history_.push_back({member, table_.id_of(member), requests_, true});
  }
}

void InventedIds::finish_unused(std::span<const Word* const> states) {
  std::vector<Member> unused = table_.members_that_are(Use::Live);
  for (size_t i = 0; i < states.size() && !unused.empty(); ++i) {
    const Value state = system_.show_state(states[i]);
    std::erase_if(unused, [&](Member member) { return !is_unused(state, &start_, member); });
  }
  for (const Member member : unused) table_.set_use(member, Use::Finished);
}

/// A model need not clear every array entry of a member before it hands that out again. So an action that is known to
/// invent ids may give a new one to a member that only has entries, if it changes them.
IdTable InventedIds::table_for(const Expectation& expected) const {
  IdTable table = table_;
  if (expected.source == nullptr || !inventors_.contains(system_.signature().action_index(expected.step))) return table;
  for (const Member member : members_given(expected)) {
    if (table.use_of(member) != Use::Live || std::ranges::count(members_sent(expected.source, expected.step), member))
      continue;
    const Value before = system_.show_state(expected.source);
    if (!is_among_parts(before, member) && !is_unused(system_.show_state(expected.state), &before, member))
      table.set_use(member, Use::Finished);
  }
  return table;
}

void InventedIds::adopt(IdTable table, const Expectation& expected) {
  const std::vector<Member> given = members_given(expected);
  for (const Member member : table.members_that_are(Use::Live)) {
    const bool was_live = table_.use_of(member) == Use::Live;
    if (was_live && table_.key_for(member) == table.key_for(member)) continue;
    const bool is_by_request = std::ranges::count(given, member) > 0 &&
                               (was_live || is_unused(system_.show_state(expected.source), &start_, member));
    if (is_by_request) inventors_.insert(system_.signature().action_index(expected.step));
    history_.push_back({member, table.id_of(member), requests_, is_by_request});
  }
  table_ = std::move(table);
}

void InventedIds::note_spontaneous_step(const Word* source, const Word* target) {
  if (invents_by_itself_) return;
  const Value before = system_.show_state(source);
  const Value after = system_.show_state(target);
  std::set<const SymmetricType*> types;
  add_opaque_types(after, types);
  for (const SymmetricType* type : types) {
    for (uint32_t index = 0; index < type->size; ++index)
      invents_by_itself_ |= is_unused(before, &start_, {type, index}) && !is_unused(after, &start_, {type, index});
  }
}

bool InventedIds::fits_if_finished(const Word* source, std::span<const Word* const> states,
                                   const std::function<bool()>& fits) {
  IdTable certain = table_;
  finish_unused({&source, 1});
  for (size_t i = 0; i < states.size() && invents_by_itself_; ++i) finish_unused(states.subspan(i, 1));
  const bool fitted = table_.members_that_are(Use::Live) != certain.members_that_are(Use::Live) && fits();
  table_ = std::move(certain);
  return fitted;
}

}  // namespace vervet::testing
