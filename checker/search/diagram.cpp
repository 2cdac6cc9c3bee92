#include "search/diagram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "search/worker.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

/// An arrow that stands for more argument lists than this shows none.
constexpr size_t most_calls_listed = 3;

/// Thrown out of a drawing that has said why it ends.
struct Ended {};

class Draughtsman {
 public:
  Draughtsman(const System& system, const Projection* projection, DiagramSize largest, const Limits& limits)
      : system_(system),
        signature_(system.signature()),
        largest_(largest),
        budget_(limits),
        sizes_(signature_),
        store_(signature_.state_bits, limits.max_states.value_or(UINT64_MAX), budget_.memory()),
        writer_(store_.new_writer()),
        node_of_state_(&budget_.memory()),
        successors_(signature_, sizes_.successors),
        targets_(sizes_.successors),
        states_(sizes_.states * signature_.words()),
        fresh_(signature_.words()) {
    diagram_.projection = projection;
    diagram_.image_words = projection != nullptr ? projection->words() : signature_.words();
    image_.resize(diagram_.image_words);
    successors_.stop = &budget_.stop_flag();
  }

  Diagram run() && {
    try {
      expand({0, 1}, signature_.starts);
      for (Range batch; batch.end < node_of_state_.size();) {
        batch = {batch.end, static_cast<uint32_t>(std::min<size_t>(batch.end + sizes_.states, node_of_state_.size()))};
        store_.load(batch, states_.data());
        expand(batch, signature_.steps);
        budget_.report_progress(node_of_state_.size(), 0);
      }
    } catch (const Ended&) {
      if (diagram_.is_too_large) return std::move(diagram_);
    } catch (const std::bad_alloc&) {
      diagram_.cut_short = budget_.why_out_of_memory();
    }
    diagram_.states = node_of_state_.size();
    finish_arrows();
    return std::move(diagram_);
  }

 private:
  /// Source, target, and the step or, through a projection, the first step of its action.
  using ArrowKey = std::tuple<uint32_t, uint32_t, uint32_t>;
  struct Bundle {
    std::vector<StepId> steps;
    std::string result;
  };

  [[noreturn]] void cut_short(std::string why) {
    diagram_.cut_short = std::move(why);
    throw Ended();
  }

  void require_room(size_t used, size_t allowed) {
    diagram_.is_too_large = used > allowed;
    if (diagram_.is_too_large) throw Ended();
  }

  void expand(Range batch, Range steps) {
    const bool is_starting = steps.begin < signature_.starts.end;
    while (!steps.empty()) {
      system_.expand({states_.data(), batch.size()}, steps, successors_);
      if (budget_.stopped()) cut_short(budget_.why_stopped());
      store_successors();
      for (uint32_t i = 0; i < successors_.count; ++i) {
        const uint32_t target = node_of_state_[number_of(targets_[i])];
        if (is_starting) {
          diagram_.nodes[target].is_initial = true;
        } else {
          add_arrow(batch, successors_.origins[i], target, successors_.result(i));
        }
      }
      for (const TransitionSource& origin : successors_.faults) {
        const uint32_t target = node_for(system_.step_fault(&states_[origin.source * signature_.words()], origin.step));
        if (is_starting) {
          diagram_.nodes[target].is_initial = true;
        } else {
          add_arrow(batch, origin, target, nullptr);
        }
      }
    }
  }

  void store_successors() {
    while (!store_.insert(writer_, successors_.states.data(), successors_.count, targets_.data())) {
      if (!store_.make_room(pool_))
        cut_short(fmt::format("the limit of {} was reached", counted(store_.size(), "state")));
    }
    for (const uint64_t stored = store_.size(); node_of_state_.size() < stored;) {
      store_.load(static_cast<StateId>(node_of_state_.size()), fresh_.data());
      node_of_state_.push_back(node_for(fresh_));
    }
  }

  uint32_t node_for(const std::vector<Word>& state) {
    const Projection* projection = diagram_.projection;
    if (projection != nullptr) {
      std::ranges::fill(image_, 0);
      if (const auto fault = projection->project(state.data(), image_.data())) {
        throw InputError(fault->where, "the view is an error in a reachable state: " + fault->message,
                         "the state has " + join(list_fields(system_.show_state(state.data()))));
      }
    }
    const auto [entry, is_new] =
        diagram_.node_of_image.try_emplace(projection != nullptr ? image_ : state, diagram_.nodes.size());
    if (is_new)
      add_node({projection != nullptr ? projection->show(image_.data()) : system_.show_state(state.data()), state});
    return entry->second;
  }

  /// One node for each place that can fail.
  uint32_t node_for(const Fault& fault) {
    const auto [entry, is_new] =
        node_of_fault_.try_emplace({fault.where.file, fault.where.line, fault.where.column}, diagram_.nodes.size());
    if (is_new) add_node({.fault = fault});
    return entry->second;
  }

  void add_node(Diagram::Node node) {
    diagram_.nodes.push_back(std::move(node));
    require_room(diagram_.nodes.size(), largest_.nodes);
  }

  void add_arrow(Range batch, TransitionSource origin, uint32_t target, const Word* result) {
    if (action_ == nullptr || !action_->steps.contains(number_of(origin.step)))
      action_ = &signature_.action_of(origin.step);
    const bool is_folded = diagram_.projection != nullptr;
    const ArrowKey key{node_of_state_[batch.begin + origin.source], target,
                       is_folded ? action_->steps.begin : number_of(origin.step)};
    // Neighbouring states mostly look alike.
    if (last_ == nullptr || key != last_key_) last_ = &bundles_[last_key_ = key];
    if (last_->steps.size() > most_calls_listed || std::ranges::count(last_->steps, origin.step) > 0) return;
    last_->steps.push_back(origin.step);
    if (!is_folded && action_->has_result && result != nullptr)
      last_->result = " → " + to_string(system_.show_result(origin.step, result));
    require_room(bundles_.size(), largest_.arrows);
  }

  void finish_arrows() {
    for (auto& [key, bundle] : bundles_) {
      std::ranges::sort(bundle.steps);
      std::vector<std::string> calls;
      for (const StepId step : bundle.steps) calls.push_back(signature_.show(step));
      diagram_.arrows.push_back({std::get<0>(key), std::get<1>(key), bundle.steps[0],
                                 calls.size() > most_calls_listed ? signature_.action_of(bundle.steps[0]).name + "(…)"
                                                                  : join(calls) + bundle.result});
    }
    std::ranges::sort(diagram_.arrows, {},
                      [](const Diagram::Arrow& arrow) { return std::tie(arrow.from, arrow.step, arrow.to); });
  }

  const System& system_;
  const ModelSignature& signature_;
  DiagramSize largest_;
  Budget budget_;
  BatchSizes sizes_;
  ThreadPool pool_{1};
  Store store_;
  Store::Writer& writer_;
  /// One writer numbers the states in the order in which it finds them, so this is also the queue.
  BigVector<uint32_t> node_of_state_;
  Successors successors_;
  std::vector<StateId> targets_;
  std::vector<Word> states_;
  std::vector<Word> fresh_;
  std::vector<Word> image_;
  Diagram diagram_;
  std::map<std::tuple<std::string, uint32_t, uint32_t>, uint32_t> node_of_fault_;
  boost::unordered_flat_map<ArrowKey, Bundle> bundles_;
  const ActionInfo* action_ = nullptr;
  ArrowKey last_key_;
  Bundle* last_ = nullptr;
};

}  // namespace

std::optional<uint32_t> Diagram::node_of(const Word* state) const {
  std::vector<Word> image(image_words);
  if (projection == nullptr) std::copy_n(state, image_words, image.begin());
  if (projection != nullptr && projection->project(state, image.data())) return std::nullopt;
  const auto found = node_of_image.find(image);
  return found != node_of_image.end() ? std::optional(found->second) : std::nullopt;
}

Diagram diagram_of(const System& system, const Projection* projection, DiagramSize largest, const Limits& limits) {
  return Draughtsman(system, projection, largest, limits).run();
}

}  // namespace vervet
