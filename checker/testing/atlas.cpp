#include "testing/atlas.hpp"

#include <algorithm>

namespace vervet::testing {
namespace {

constexpr size_t most_state_words = size_t{1} << 22;
constexpr size_t most_roads = size_t{1} << 22;
constexpr unsigned recent_bits = 12;
constexpr Word scatter = 0x9E3779B97F4A7C15;
constexpr uint32_t steps_per_expansion = 64;
/// What it costs to store a state, against trying a step.
constexpr int64_t work_to_store = 4;

}  // namespace

Places::Places(const ModelSignature& signature, MemoryBudget& memory)
    : recent_(signature.words() == 1 ? size_t{1} << recent_bits : 0),
      store_(signature.state_bits, Store::most_states, memory),
      writer_(store_.new_writer()),
      most_(static_cast<uint32_t>(most_state_words / std::max<size_t>(4, signature.words()))) {}

Place Places::of(const Word* state) {
  if (recent_.empty()) return look_up(state);
  Recent& recent = recent_[(*state * scatter) >> (64 - recent_bits)];
  if (recent.place == nowhere || recent.state != *state) recent = {*state, look_up(state)};
  return recent.place;
}

Place Places::look_up(const Word* state) {
  StateId id{};
  while (!store_.insert(writer_, state, 1, &id)) {
    if (!store_.make_room(pool_)) throw std::bad_alloc();
  }
  count_ = std::max(count_, number_of(id) + 1);
  return number_of(id) + 1;
}

Atlas::Atlas(const System& system, MemoryBudget& memory, const std::atomic<bool>* stop)
    : system_(system),
      places_(system.signature(), memory),
      entries_(&memory),
      roads_(&memory),
      queue_(&memory),
      next_(system.signature(), steps_per_expansion),
      state_(system.signature().words()) {
  next_.stop = stop;
}

bool Atlas::is_full() const { return places_.is_full() || roads_.size() >= most_roads; }

Atlas::Ending Atlas::search(Place from, int64_t& work, const std::function<bool(const Road&)>& wanted,
                            unsigned novel_bits) {
  entries_.resize(places_.count() + 1);
  origin_ = from;
  entries_[from].last_search = ++searches_;
  queue_.assign(1, from);
  for (size_t head = 0; head < queue_.size(); ++head) {
    if (!expand(queue_[head], work)) return Ending::OutOfWork;
    const Range roads = entries_[queue_[head]].roads;
    for (uint32_t i = roads.begin; i < roads.end; ++i) {
      if (wanted(roads_[i])) return Ending::Found;
      Entry& target = entries_[roads_[i].target];
      if (std::exchange(target.last_search, searches_) == searches_) continue;
      if (novel_bits > 0 && !is_novel(roads_[i].target, novel_bits)) continue;
      target.reached_by = i;
      queue_.push_back(roads_[i].target);
    }
  }
  return Ending::Exhausted;
}

std::vector<Atlas::Road> Atlas::route_through(const Road& last) const {
  std::vector<Road> route{last};
  while (route.back().source != origin_) route.push_back(roads_[entries_[route.back().source].reached_by]);
  std::ranges::reverse(route);
  return route;
}

Requests Atlas::shortest_run_to(Place goal) {
  Requests run;
  int64_t work = long_search;
  search(nowhere, work, [&](const Road& road) {
    if (road.target == goal) run = moves_along(route_through(road));
    return !run.empty();
  });
  return run;
}

bool Atlas::is_novel(Place place, unsigned bits) {
  constexpr unsigned table_bits = 18;
  features_.resize(size_t{1} << table_bits);
  places_.load(place, state_.data());
  const uint64_t state_bits = system_.signature().state_bits;
  bool novel = false;
  for (uint64_t offset = 0; offset < state_bits; offset += bits / 2) {
    const Word feature =
        (offset << bits) | get_bits(state_.data(), offset, std::min<uint64_t>(bits, state_bits - offset));
    novel |= std::exchange(features_[(feature * scatter) >> (64 - table_bits)], searches_) != searches_;
  }
  return novel;
}

bool Atlas::expand(Place place, int64_t& work) {
  if (work <= 0) return false;
  if (const Range known = entries_[place].roads; known.begin <= known.end) {
    work -= known.size() + 1;
    return true;
  }
  if (is_full()) return false;
  if (next_.stop != nullptr && *next_.stop) throw Stopped();
  const Range steps = place == nowhere ? system_.signature().starts : system_.signature().steps;
  if (place == nowhere) {
    std::ranges::fill(state_, 0);
  } else {
    places_.load(place, state_.data());
  }
  Range roads{static_cast<uint32_t>(roads_.size()), 0};
  // One state with very many successors may overrun the limits, but not by much.
  for (Range left = steps;
       !left.empty() && roads_.size() < 2 * most_roads && places_.count() * state_.size() < 2 * most_state_words;) {
    system_.expand({state_.data(), 1}, left, next_);
    for (uint32_t i = 0; i < next_.count; ++i)
      roads_.push_back({place, next_.origins[i].step, places_.of(next_.state(i))});
  }
  roads.end = static_cast<uint32_t>(roads_.size());
  entries_.resize(places_.count() + 1);
  entries_[place].roads = roads;
  work -= steps.size() + (roads.size() * (work_to_store + std::ssize(state_))) + 1;
  return true;
}

Request move_along(const Atlas::Road& road) {
  return {road.source == nowhere ? Request::Kind::Start : Request::Kind::Step, road.step};
}

Requests moves_along(const std::vector<Atlas::Road>& route) {
  Requests requests;
  std::ranges::transform(route, std::back_inserter(requests), move_along);
  return requests;
}

}  // namespace vervet::testing
