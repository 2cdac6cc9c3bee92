#include "report/commands/sequence_diagram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "system/collection_change.hpp"
#include "system/shown_trace.hpp"

namespace vervet {
namespace {

// These have a space, so that no lane of the model's own has the same name.
constexpr std::string_view lane_of_the_rest = "other steps";
constexpr std::string_view lane_of_the_unreceived = "not received";
/// In a run that loops, the next round may receive what is left at the end.
constexpr std::string_view lane_of_the_pending = "in transit";

/// Pads each number in a name, so that `worker(2)` sorts before `worker(10)`.
std::string sort_key_of(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  std::string key;
  while (!name.empty()) {
    const size_t length = std::min(name.find_first_not_of(digits), name.size());
    key += length > 0 ? fmt::format("{:0>20}", name.substr(0, length)) : std::string(1, name[0]);
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  return key;
}

/// Only a channel, a bag and a set[N] carry the word that declares them.
bool holds_messages(const Value& value) {
  return (value.kind == Value::Kind::List || value.kind == Value::Kind::Set) && !value.text.empty();
}

bool has_fixed_parts(const Value& value) {
  return value.kind == Value::Kind::Record || value.kind == Value::Kind::Array;
}

/// The indices of the parts that lead from a state to a collection.
using PartPath = std::vector<size_t>;
using Collections = std::map<PartPath, const Value*>;

void find_collections(const Value& value, PartPath& path, Collections& found) {
  if (holds_messages(value)) found.emplace(path, &value);
  for (size_t i = 0; has_fixed_parts(value) && i < value.items.size(); ++i) {
    path.push_back(i);
    find_collections(value.items[i], path, found);
    path.pop_back();
  }
}

Collections collections_in(const Value& state) {
  PartPath path;
  Collections found;
  find_collections(state, path, found);
  return found;
}

/// Adds the symmetric values whose own elements differ. Anyone may write to another's mailbox, so those do not count.
void find_changed_owners(const Value& before, const Value& after, std::set<std::string>& owners) {
  if (!has_fixed_parts(after) || before.kind != after.kind) return;
  for (size_t i = 0; i < after.items.size(); ++i) {
    if (after.symmetric_type == nullptr)
      find_changed_owners(before.items[i], after.items[i], owners);
    else if (before.items[i] != after.items[i] && !holds_messages(after.items[i]))
      owners.insert(member_of(*after.symmetric_type, static_cast<int64_t>(i)));
  }
}

class SequenceBuilder {
 public:
  void begin(size_t position, const Value& state) {
    diagram_.steps.push_back({.position = position,
                              .lane = lane_named(lane_of_the_rest),
                              .label = position == 0 ? "start" : fmt::format("… up to step {}", position)});
    for (const auto& [path, collection] : collections_in(state)) {
      for (const Value& member : collection->items) send(path, member);
    }
  }

  void add(size_t position, const ActionInfo& action, const ShownStep& step, const Value& before) {
    diagram_.steps.push_back(
        {position, lane_named(lane_and_label(step, before).first), "", step.fault.has_value(), {}, {}});
    const Collections old = collections_in(before);
    const Collections now = step.state ? collections_in(*step.state) : old;
    std::map<PartPath, CollectionChange> changes;
    const Value empty;
    for (const auto& [path, collection] : now)
      changes[path] = change_between(old.contains(path) ? *old.at(path) : empty, *collection);
    std::set<std::string> taken;
    for (const auto& [path, change] : changes) {
      for (const Value* member : change.lost) {
        take(path, to_string(*member));
        taken.insert(to_string(*member));
      }
    }
    // In a network that duplicates, `deliver(m in net)` leaves its message there.
    ShownStep labelled = step;
    for (size_t i = 0; i < step.arguments.size(); ++i) {
      const std::string text = to_string(step.arguments[i].second);
      // The arrow shows the message, so the label need not.
      if (action.parameters[i].is_slot && (taken.contains(text) || read(text)))
        labelled.arguments[i].second = Value::name("…");
    }
    diagram_.steps.back().label = lane_and_label(labelled, before).second;
    for (const auto& [path, change] : changes) {
      for (const Value* member : change.gained) send(path, *member);
    }
  }

  SequenceDiagram finish(std::optional<size_t> loop) && {
    bool has_messages = !in_transit_.empty();
    const bool repeats = loop && *loop < diagram_.steps.back().position;
    const std::string last_lane(repeats ? lane_of_the_pending : lane_of_the_unreceived);
    for (const auto& [text, by_collection] : in_transit_) {
      for (const auto& [path, copies] : by_collection) {
        for (const Sent& sent : copies) {
          SequenceDiagram::Step& sender = diagram_.steps[sent.step];
          if (!sent.was_read) sender.unreceived.push_back({text, sender.lane, lane_named(last_lane)});
        }
      }
    }
    const size_t own_lanes = lanes_.size() - 1 - lanes_.count(last_lane);
    diagram_.is_informative = has_messages ? own_lanes > 0 : has_copies_ && own_lanes > 1;
    diagram_.loop = loop;
    arrange_lanes(last_lane);
    return std::move(diagram_);
  }

 private:
  struct Sent {
    size_t step = 0;
    bool was_read = false;
  };

  size_t lane_named(std::string_view name) {
    return lanes_.try_emplace(std::string(name), lanes_.size()).first->second;
  }

  std::pair<std::string, std::string> lane_and_label(const ShownStep& step, const Value& before) {
    ShownStep inner{.action = step.action, .arguments = step.arguments};
    if (const size_t dot = step.action.rfind('.'); dot != std::string::npos && !has_free_name(step.action)) {
      has_copies_ = true;
      ShownStep owner{.action = step.action.substr(0, dot)};
      inner.action.erase(0, dot + 1);
      // A process has a variable of its own name, and the arguments of its steps are those of the copy.
      if (before.keys != nullptr && std::ranges::count(*before.keys, owner.action) > 0)
        std::swap(owner.arguments, inner.arguments);
      return {owner.label(), inner.label()};
    }
    if (!step.arguments.empty() && step.arguments[0].second.kind == Value::Kind::Symmetric)
      return {to_string(step.arguments[0].second), step.label()};
    std::set<std::string> owners;
    if (step.state) find_changed_owners(before, *step.state, owners);
    return {owners.size() == 1 ? *owners.begin() : std::string(lane_of_the_rest), step.label()};
  }

  /// Some formats name an action with a sentence, whose dots mean nothing.
  static bool has_free_name(const std::string& action) {
    return action.find(' ') != std::string::npos || action.starts_with('.') || action.ends_with('.');
  }

  void send(const PartPath& path, const Value& member) {
    in_transit_[to_string(member)][path].push_back({diagram_.steps.size() - 1});
  }

  /// Of equal messages, the oldest is the one that arrives.
  void take(const PartPath& path, const std::string& text) {
    std::deque<Sent>& copies = in_transit_[text][path];
    if (copies.empty()) return;
    receive(copies.front(), text);
    copies.pop_front();
  }

  /// Returns whether it drew an arrow. The states do not tell which of several collections was read, so each of them
  /// counts as read, and there is an arrow only if one step sent the message to them all.
  bool read(const std::string& text) {
    const auto found = in_transit_.find(text);
    if (found == in_transit_.end()) return false;
    std::set<size_t> senders;
    for (auto& [path, copies] : found->second) {
      if (copies.empty()) continue;
      senders.insert(copies.front().step);
      copies.front().was_read = true;
    }
    if (senders.size() == 1) receive({*senders.begin()}, text);
    return senders.size() == 1;
  }

  /// An arrow is level, and ends at the step that receives it. So its text says when it left, unless that was just now.
  void receive(const Sent& sent, const std::string& text) {
    const SequenceDiagram::Step& sender = diagram_.steps[sent.step];
    SequenceDiagram::Step& receiver = diagram_.steps.back();
    const bool is_prompt = sender.position + 1 == receiver.position;
    receiver.received.push_back(
        {is_prompt ? text : fmt::format("{}, from step {}", text, sender.position), sender.lane, receiver.lane});
  }

  /// The model's own lanes come first, by name. The first step has a lane only if it sends something.
  void arrange_lanes(const std::string& last_lane) {
    bool has_other_steps = diagram_.steps.size() == 1 || !diagram_.steps[0].unreceived.empty();
    for (const SequenceDiagram::Step& step : std::span(diagram_.steps).subspan(1))
      has_other_steps |= step.lane == 0 || std::ranges::count(step.received, 0U, &SequenceDiagram::Message::from) > 0;
    std::vector<size_t> places(lanes_.size());
    const auto place = [&](const std::string& name) {
      places[lanes_.at(name)] = diagram_.lanes.size();
      diagram_.lanes.push_back(name);
    };
    std::multimap<std::string, std::string> own_lanes;
    for (const auto& [name, lane] : lanes_) {
      if (name != lane_of_the_rest && name != last_lane) own_lanes.emplace(sort_key_of(name), name);
    }
    for (const auto& [key, name] : own_lanes) place(name);
    if (has_other_steps) place(std::string(lane_of_the_rest));
    if (lanes_.contains(last_lane)) place(last_lane);
    for (SequenceDiagram::Step& step : diagram_.steps) {
      step.lane = places[step.lane];
      for (auto* messages : {&step.received, &step.unreceived}) {
        for (SequenceDiagram::Message& message : *messages) {
          message.from = places[message.from];
          message.to = places[message.to];
        }
      }
    }
  }

  SequenceDiagram diagram_;
  /// They are numbered as they come, until `arrange_lanes`.
  std::map<std::string, size_t> lanes_;
  /// For each message and collection, the copies that are there, the oldest first.
  std::map<std::string, std::map<PartPath, std::deque<Sent>>> in_transit_;
  bool has_copies_ = false;
};

}  // namespace

SequenceDiagram sequence_diagram_of(const System& system, const Trace& trace, size_t most_steps) {
  const ShownTrace shown = show_folded(system, trace);
  const std::vector<size_t> positions = trace.shown_positions();
  const size_t first = shown.length - std::min(shown.length, most_steps);
  SequenceBuilder builder;
  Value before = shown.step(first).state.value_or(Value{});
  builder.begin(first, before);
  for (size_t position = first + 1; position <= shown.length; ++position) {
    ShownStep step = shown.step(position);
    builder.add(position, system.signature().action_of(trace.step(positions[position])), step, before);
    if (step.state) before = std::move(*step.state);
  }
  return std::move(builder).finish(shown.loop);
}

}  // namespace vervet
