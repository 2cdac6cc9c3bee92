#include "search/diagram.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "search/search.hpp"
#include "search/view_partition.hpp"
#include "support/text.hpp"
#include "system/shown_trace.hpp"

namespace vervet {
namespace {

/// An arrow that stands for more argument lists than this shows none.
constexpr size_t most_calls_listed = 3;

size_t bytes_in(const Value& value) {
  size_t bytes = sizeof(Value) + value.text.size();
  for (const Value& item : value.items) bytes += bytes_in(item);
  return bytes;
}

std::tuple<std::string, uint32_t, uint32_t> place_of_fault(const Fault& fault) {
  return {fault.where.file, fault.where.line, fault.where.column};
}

/// Builds the quotient graph from the transitions of a search.
class DiagramBuilder {
 public:
  DiagramBuilder(const System& system, const Projection* projection, DiagramSize largest, Budget& budget)
      : system_(system),
        signature_(system.signature()),
        largest_(largest),
        budget_(budget),
        diagram_{.projection = projection, .state_words = signature_.words()},
        node_of_state_(&budget.memory()) {
    if (projection != nullptr) classes_.emplace(system, *projection, budget);
  }

  /// Returns false once the diagram is too large.
  bool add(const Transitions& transitions) {
    const Successors& successors = transitions.successors;
    for (uint32_t i = 0; i < successors.count && !is_too_large(); ++i) {
      // The search numbers the states in the order in which they come here.
      const uint32_t id = number_of(transitions.targets[i]);
      if (id == node_of_state_.size()) node_of_state_.push_back(node_for(successors.state(i)));
      add_transition(transitions, successors.origins[i], node_of_state_[id], successors.result(i));
    }
    for (const TransitionSource& origin : successors.faults) {
      budget_.throw_if_stopped();
      const Word* source = transitions.sources.words + (origin.source * successors.words);
      add_transition(transitions, origin, node_for(system_.step_fault(source, origin.step)), nullptr);
    }
    return !is_too_large();
  }

  Diagram finish() && {
    diagram_.is_too_large = is_too_large();
    diagram_.states = node_of_state_.size();
    if (!diagram_.is_too_large) make_arrows();
    return std::move(diagram_);
  }

 private:
  /// The source, the target, and the step or, under a projection, the first step of its action.
  using ArrowKey = std::tuple<uint32_t, uint32_t, uint32_t>;
  /// The first step that makes a call, and its text.
  using Call = std::pair<StepId, std::string>;
  struct ArrowLabel {
    std::vector<Call> calls;
    std::string result;
  };

  bool is_too_large() const { return diagram_.nodes.size() > largest_.nodes || labels_.size() > largest_.arrows; }

  uint32_t node_for(const Word* words) {
    if (classes_) {
      const uint32_t number = classes_->class_of(words);
      if (number < node_of_class_.size()) return node_of_class_[number];
    }
    const std::vector<Word> state(words, words + signature_.words());
    const std::vector<Word>& image = classes_ ? classes_->last_image() : state;
    const uint32_t node =
        add_node({classes_ ? diagram_.projection->show(image.data()) : system_.show_state(words), state});
    diagram_.node_of_image.emplace(image, node);
    if (classes_) node_of_class_.push_back(node);
    return node;
  }

  uint32_t node_for(const Fault& fault) {
    if (const std::optional<uint32_t> known = diagram_.node_of(fault)) return *known;
    const uint32_t node = add_node({.fault = fault});
    diagram_.node_of_fault.emplace(place_of_fault(fault), node);
    return node;
  }

  uint32_t add_node(Diagram::Node node) {
    // Twice its size leaves room for its image, and for vectors that grow.
    budget_.memory().claim(2 * (sizeof node + bytes_in(node.shown) + (node.state.size() * sizeof(Word))));
    diagram_.nodes.push_back(std::move(node));
    return static_cast<uint32_t>(diagram_.nodes.size() - 1);
  }

  void add_transition(const Transitions& transitions, TransitionSource origin, uint32_t target, const Word* result) {
    if (!transitions.first_source) {
      diagram_.nodes[target].is_initial = true;
      return;
    }
    if (action_ == nullptr || !action_->steps.contains(number_of(origin.step))) {
      action_ = &signature_.action_of(origin.step);
    }
    const uint32_t source = node_of_state_[number_of(*transitions.first_source) + origin.source];
    ArrowLabel& label = label_of({source, target, classes_ ? action_->steps.begin : number_of(origin.step)});
    if (label.calls.size() > most_calls_listed) return;
    const bool is_fixed = !action_->has_slots();
    if (is_fixed && std::ranges::count(label.calls, origin.step, &Call::first) > 0) return;
    const Word* before = transitions.sources.words + (origin.source * signature_.words());
    std::string call = is_fixed ? signature_.show(origin.step) : show_step(system_, before, origin.step).label();
    if (std::ranges::count(label.calls, call, &Call::second) > 0) return;
    label.calls.emplace_back(origin.step, std::move(call));
    if (!classes_ && action_->has_result && result != nullptr) {
      label.result = " → " + to_string(system_.show_result(origin.step, result));
    }
  }

  /// Under a projection, neighbouring transitions mostly belong to one arrow, so the last one is remembered.
  ArrowLabel& label_of(const ArrowKey& key) {
    if (last_label_ != nullptr && key == last_key_) return *last_label_;
    if (!labels_.contains(key)) budget_.memory().claim(2 * (sizeof key + sizeof(ArrowLabel) + sizeof(Diagram::Arrow)));
    last_key_ = key;
    last_label_ = &labels_[key];
    return *last_label_;
  }

  void make_arrows() {
    for (auto& [key, label] : labels_) {
      std::ranges::sort(label.calls);
      std::vector<std::string> calls;
      for (Call& call : label.calls) calls.push_back(std::move(call.second));
      const StepId first = label.calls[0].first;
      const bool lists_calls = calls.size() <= most_calls_listed;
      diagram_.arrows.push_back({std::get<0>(key), std::get<1>(key), first,
                                 lists_calls ? join(calls) + label.result : signature_.action_of(first).name + "(…)"});
    }
    std::ranges::sort(diagram_.arrows, {},
                      [](const Diagram::Arrow& arrow) { return std::tie(arrow.from, arrow.step, arrow.to); });
  }

  const System& system_;
  const ModelSignature& signature_;
  DiagramSize largest_;
  Budget& budget_;
  Diagram diagram_;
  std::optional<ViewPartition> classes_;
  BigVector<uint32_t> node_of_state_;
  std::vector<uint32_t> node_of_class_;
  boost::unordered_flat_map<ArrowKey, ArrowLabel> labels_;
  const ActionInfo* action_ = nullptr;
  ArrowKey last_key_;
  ArrowLabel* last_label_ = nullptr;
};

}  // namespace

std::optional<uint32_t> Diagram::node_of(const Word* state, const std::atomic<bool>& stop) const {
  std::vector<Word> image(state, state + state_words);
  if (projection != nullptr) {
    image.assign(std::max<size_t>(1, projection->words()), 0);
    if (projection->project(state, image.data(), &stop)) return std::nullopt;
  }
  const auto found = node_of_image.find(image);
  return found != node_of_image.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<uint32_t> Diagram::node_of(const Fault& fault) const {
  const auto found = node_of_fault.find(place_of_fault(fault));
  return found != node_of_fault.end() ? std::optional(found->second) : std::nullopt;
}

Diagram diagram_of(const System& system, const Projection* projection, DiagramSize largest, const Limits& limits) {
  Limits any_depth = limits;
  any_depth.max_depth.reset();
  Budget budget(any_depth);
  DiagramBuilder builder(system, projection, largest, budget);
  const Exploration found = explore(
      system, {.on_transitions = [&](const Transitions& transitions) { return builder.add(transitions); }}, budget);
  Diagram diagram = std::move(builder).finish();
  if (found.hit_limit) diagram.cut_short = found.cut_short;
  return diagram;
}

}  // namespace vervet
