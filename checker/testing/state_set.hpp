// A set of states that is closed under steps which nobody sees, such as spontaneous ones. It is the ε-closure of the
// subset construction (Rabin and Scott, 1959), with the steps that lead from one member to another.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "system/system.hpp"

namespace vervet::testing {

/// The steps of each action that the program takes by itself.
std::vector<Range> spontaneous_steps(const ModelSignature& signature);
inline bool is_spontaneous(const ModelSignature& signature, StepId step) {
  return signature.action_of(step).traits.is_spontaneous;
}

class StateSet {
 public:
  struct Edge {
    uint32_t source;
    StepId step;
    uint32_t target;
  };

  static constexpr size_t most_states = size_t{1} << 16;

  /// Says whether a step of the hidden ranges is hidden in a state. Without one, each is in every state.
  using Filter = std::function<bool(const Word* state, StepId step)>;

  /// `close` throws Stopped once `stop` is set.
  StateSet(const TransitionSystem& system, std::vector<Range> hidden, const std::atomic<bool>* stop,
           Filter filter = {});

  void clear();
  /// Adds a *root*, and returns whether it is new.
  bool add(std::span<const Word> state);
  /// Adds what hidden steps lead to, the nearest first. It stops soon after `most_states`.
  void close();

  uint32_t size() const { return size_; }
  /// The roots come first.
  uint32_t roots() const { return roots_; }
  const std::vector<Word>& operator[](size_t index) const { return states_[index]; }
  bool has_root(const std::vector<Word>& state) const;
  bool has_hidden_steps() const { return !hidden_.empty(); }
  /// In the order of their sources.
  std::span<const Edge> edges() const { return edges_; }
  /// Gives the fewest hidden steps that lead to a member, and returns the root that they leave.
  uint32_t path_to(uint32_t member, std::vector<StepId>& steps) const;
  /// Also marks every member that a marked one leads to or, if `backwards`, that leads to a marked one.
  void spread(std::vector<bool>& marked, bool backwards) const;

  bool is_too_large() const { return size() > most_states; }
  /// Whether a hidden step may lead out of the set: it is too large, or such a step is cut or is an error.
  bool is_open() const { return meets_bound_ || is_too_large(); }

 private:
  std::optional<uint32_t> find(std::span<const Word> state) const;
  /// Returns the member's number, and whether it is new.
  std::pair<uint32_t, bool> insert(std::span<const Word> state);

  const TransitionSystem& system_;
  std::vector<Range> hidden_;
  Filter filter_;
  Successors next_;
  /// Those past `size_` are room for later members, as a log makes a set for each line.
  std::vector<std::vector<Word>> states_;
  uint32_t size_ = 0;
  /// This is empty while the members are few.
  boost::unordered_flat_map<std::vector<Word>, uint32_t> index_;
  uint32_t roots_ = 0;
  std::vector<Edge> edges_;
  /// For each member after the roots, the edge by which it was found.
  std::vector<Edge> found_by_;
  bool meets_bound_ = false;
};

}  // namespace vervet::testing
