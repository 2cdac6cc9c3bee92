#include "testing/shown_ids.hpp"

#include <algorithm>
#include <memory>

#include "testing/state_set.hpp"

namespace vervet::testing {
namespace {

/// For each of these members, the positions of the starts and of the steps that bring it into use.
std::map<Member, std::vector<size_t>> first_uses(const ShownTrace& trace, const System& system, const Requests& run,
                                                 std::span<const IdBinding> bindings) {
  std::map<Member, std::vector<size_t>> positions;
  std::map<Member, bool> was_unused;
  for (const IdBinding& binding : bindings) was_unused.try_emplace(binding.member);
  Value start;
  for (size_t position = 0; position < run.size(); ++position) {
    const Value state = trace.step(position).state.value_or(Value());
    const bool is_start = run[position].kind == Request::Kind::Start;
    if (is_start) start = unused_entries(system, system.signature().words(), state);
    for (auto& [member, unused] : was_unused) {
      const bool is_unused_now = is_unused(state, &start, member);
      if (is_start || (unused && !is_unused_now)) positions[member].push_back(position);
      unused = is_unused_now;
    }
  }
  return positions;
}

}  // namespace

ShownTrace with_ids(ShownTrace trace, const System& system, const Requests& run, std::span<const IdBinding> bindings) {
  if (bindings.empty()) return trace;
  std::vector<size_t> requests;
  for (size_t position = 0; position < run.size(); ++position) {
    const Request request = run[position];
    const bool is_wait = request.has_step() && is_spontaneous(system.signature(), request.step);
    if (!is_wait && request.kind != Request::Kind::Observe) requests.push_back(position);
  }
  const auto position_of = [&](size_t count) { return count <= requests.size() ? requests[count - 1] : run.size(); };

  // Going backwards, each binding takes the last use of its member that began before it and that no later one has.
  std::map<Member, std::vector<size_t>> uses = first_uses(trace, system, run, bindings);
  std::map<size_t, std::vector<const IdBinding*>> changes;
  for (size_t i = bindings.size(); i-- > 0;) {
    const IdBinding& binding = bindings[i];
    std::vector<size_t>& own = uses[binding.member];
    size_t position = position_of(binding.requests);
    const size_t end = binding.is_by_request ? position : position_of(binding.requests + 1);
    own.erase(std::ranges::lower_bound(own, end), own.end());
    if (!binding.is_by_request && !own.empty()) {
      position = own.back();
      own.pop_back();
    }
    changes[position].insert(changes[position].begin(), &binding);
  }

  auto tables = std::make_shared<std::map<size_t, IdTable>>();
  IdTable table;
  for (size_t position = 0; position < run.size(); ++position) {
    const bool is_start = run[position].kind == Request::Kind::Start;
    if (!is_start && !changes.contains(position)) continue;
    if (is_start) table = {};
    for (const IdBinding* binding : changes[position]) {
      table.bind(binding->member, binding->id);
      table.set_use(binding->member, IdTable::Use::Finished);
    }
    tables->emplace(position, table);
  }
  trace.step = [tables, plain = std::move(trace.step)](size_t position) {
    ShownStep step = plain(position);
    std::prev(tables->upper_bound(position))->second.rewrite(step);
    return step;
  };
  return trace;
}

}  // namespace vervet::testing
