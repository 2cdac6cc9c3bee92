// Both searches, at several thread counts and under limits, against one that takes a state and a step at a time.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>

#include "support.hpp"
#include "verify/check/check.hpp"

namespace vervet {
namespace {

using test_support::Dice;
using State = std::vector<Word>;

/// Steps that jump about in a range, so that levels are wide and paths rejoin.
std::string random_model(Dice& dice) {
  const int size = dice.pick(std::array{3, 40, 40, 700, 700, 20'000});
  const auto rare = [&] { return fmt::format("x % {} == {}", dice.between(size / 3 + 1, 2 * size), dice.below(size)); };
  std::string text = fmt::format("var wide: array[{}] of bool\nvar x: 0..{}\nvar odd: bool\n",
                                 dice.pick(std::array{1, 1, 60, 130, 400}), size - 1);
  if (dice.one_in(2)) text += fmt::format("init(i: 0..2) when i > {} {{ x = i }}\n", dice.between(-1, 2));
  for (int action = dice.between(1, 4); action-- > 0;) {
    text += fmt::format("action a{}(i: 0..{}) when (x + i) % {} != 1 {{ x = (x * {} + i + {}) % {}", action,
                        dice.below(4), dice.between(2, 9), dice.between(1, 7), dice.below(3), size);
    if (dice.one_in(4)) text += "; wide[len(wide) - 1] = i == 1";
    if (dice.one_in(8)) text += fmt::format("; assert not ({})", rare());
    text += " }\n";
  }
  if (dice.one_in(3)) text += "after a0 { odd = not odd }\n";
  if (dice.one_in(2)) text += fmt::format("final done: x % {} == 1\n", dice.between(2, 3));
  text += fmt::format("invariant plain: not ({})\n", rare());
  text += fmt::format("invariant triggered(k: 1..2): {} implies x % 5 != k\n", rare());
  if (dice.one_in(4)) text += fmt::format("invariant failing: 1 / (x - {}) > -1\n", dice.below(size));
  text += fmt::format("step stepped on a0(i): not ({} and old(x) % 3 == i)\n", rare());
  text += fmt::format("reachable each(k: 0..{}): x == {} + k\n", dice.below(3), dice.below(size));
  return text;
}

/// What is known of a property: its verdict, and the length of its shortest trace.
using Answer = std::pair<Result, std::optional<size_t>>;

class SlowSearch {
 public:
  explicit SlowSearch(const System& system) : system_(system), signature_(system.signature()) {
    take_steps(State(signature_.words()), signature_.starts, 0);
    for (size_t done = 0; done < queue_.size();) visit(queue_[done++]);
  }

  uint64_t states() const { return queue_.size(); }
  uint64_t transitions() const { return transitions_; }
  uint64_t depth() const { return queue_.empty() ? 0 : depths_.at(queue_.back()); }

  Answer answer(const std::string& name) const {
    if (violations_.contains(name)) return {Result::Violated, violations_.at(name)};
    if (name == "each" && witnesses_.size() == signature_.properties.back().instances)
      return {Result::Holds, farthest_witness_};
    if (has_failed_step_ || failing_.contains(name)) return {Result::Incomplete, {}};
    if (queue_.empty() || ((name == "triggered" || name == "stepped") && !triggered_.contains(name)))
      return {Result::Vacuous, {}};
    return {name == "each" ? Result::Violated : Result::Holds, {}};
  }

 private:
  void violate(const std::string& name, size_t length) {
    size_t& shortest = violations_.emplace(name, length).first->second;
    shortest = std::min(shortest, length);
  }

  /// Returns whether a step is an error, or changes more than the history.
  bool take_steps(const State& state, Range steps, size_t length) {
    bool goes_on = false;
    for (uint32_t step = steps.begin; step < steps.end; ++step) {
      Range one{step, step + 1};
      system_.expand({state.data(), 1}, one, next_);
      if (!next_.faults.empty()) {
        violate("errors", length);
        has_failed_step_ = goes_on = true;
      }
      if (next_.count == 0) continue;
      if (depths_.emplace(next_.states, length).second) queue_.push_back(next_.states);
      if (length == 0) continue;
      ++transitions_;
      State machine = next_.states;
      copy_bits(machine.data(), signature_.machine_bits, state.data(), signature_.machine_bits,
                signature_.state_bits - signature_.machine_bits);
      goes_on |= machine != state;
      judge({state.data(), 1, next_.origins.data(), next_.states.data()}, length);
    }
    return goes_on;
  }

  void visit(const State state) {  // NOLINT(performance-unnecessary-value-param): the queue grows meanwhile
    const size_t depth = depths_.at(state);
    const bool is_final = judge({state.data(), 1}, depth);
    if (!take_steps(state, signature_.steps, depth + 1) && !is_final) violate("deadlock", depth);
  }

  /// Returns whether a `final` is true.
  bool judge(const PredicateBatch& one, size_t length) {
    bool is_final = false;
    for (const PropertyInfo& property : signature_.properties) {
      const PropertyKind kind = property.heading.kind;
      const std::string& name = property.heading.name;
      for (uint32_t i = 0; (kind == PropertyKind::Step) == (one.origins != nullptr) && i < property.instances; ++i) {
        if (!property.triggers.empty() && truth_of(property.triggers[0], i, one) == Truth::True)
          triggered_.insert(name);
        const Truth truth = truth_of(property.formula, i, one);
        if (truth == Truth::Error) {
          failing_.insert(name);
          violate("errors", length);
        } else if (kind == PropertyKind::Final) {
          is_final = truth == Truth::True;
        } else if (kind == PropertyKind::Reachable) {
          if (truth == Truth::True && witnesses_.insert(i).second) farthest_witness_ = length;
        } else if (truth == Truth::False) {
          violate(name, length);
        }
      }
    }
    return is_final;
  }

  Truth truth_of(const Formula& atom, uint32_t instance, const PredicateBatch& one) const {
    Truth truth{};
    system_.test(atom.predicate, {instance, instance + 1}, one, &truth);
    return truth;
  }

  const System& system_;
  const ModelSignature& signature_;
  Successors next_{signature_, 1};
  std::vector<State> queue_;
  std::map<State, size_t> depths_;
  uint64_t transitions_ = 0;
  std::map<std::string, size_t> violations_;
  std::set<uint32_t> witnesses_;
  size_t farthest_witness_ = 0;
  std::set<std::string> triggered_;
  std::set<std::string> failing_;
  bool has_failed_step_ = false;
};

Answer answer_of(const PropertyResult& property) {
  const Trace* trace = trace_of(property.verdict);
  return {result_of(property.verdict), trace != nullptr ? std::optional(trace->length()) : std::nullopt};
}

std::vector<StepId> all_steps(const CheckResult& result) {
  std::vector<StepId> steps;
  for (const PropertyResult& property : result.properties) {
    const Trace* trace = trace_of(property.verdict);
    for (size_t i = 0; trace != nullptr && i <= trace->length(); ++i) steps.push_back(trace->step(i));
  }
  return steps;
}

void compare_whole(const CheckResult& result, const SlowSearch& slow, bool is_shortest) {
  CHECK(result.states == slow.states());
  CHECK(result.transitions == slow.transitions());
  CHECK((is_shortest ? result.depth == slow.depth() : result.depth >= slow.depth()));
  for (const PropertyResult& property : result.properties) {
    CAPTURE(property.heading.name);
    const Answer found = answer_of(property);
    const Answer right = slow.answer(property.heading.name);
    CHECK(found.first == right.first);
    CHECK(found.second.has_value() == right.second.has_value());
    if (is_shortest) CHECK(found.second == right.second);
  }
}

/// A search that is cut short may say less, and never anything else.
void compare_part(const CheckResult& result, const SlowSearch& slow) {
  for (const PropertyResult& property : result.properties) {
    CAPTURE(property.heading.name);
    const Answer found = answer_of(property);
    if (found.first == Result::Incomplete && result.cut_short) continue;
    CHECK(found.first == slow.answer(property.heading.name).first);
    CHECK((found.second || !result.cut_short));
  }
}

void compare_under_limits(const System& system, const SlowSearch& slow, CheckOptions options, Dice& dice) {
  const bool is_breadth_first = options.strategy == Strategy::BreadthFirst;
  for (const uint64_t most : {slow.states(), slow.states() - 1, 1 + (slow.states() / 3)}) {
    CAPTURE(most);
    options.limits = {.max_states = most};
    const CheckResult result = check(system, options);
    CHECK(result.states == std::min(most, slow.states()));
    CHECK(result.cut_short.has_value() == (most < slow.states()));
    compare_part(result, slow);
  }
  const auto deepest = static_cast<uint64_t>(dice.below(static_cast<int>(slow.depth()) + 2));
  CAPTURE(deepest);
  options.limits = {.max_depth = deepest};
  const CheckResult result = check(system, options);
  CHECK(result.depth <= deepest);
  CHECK((result.cut_short || deepest >= slow.depth()));
  compare_part(result, slow);
  for (const PropertyResult& property : result.properties) {
    // Within the limit, a breadth-first search misses nothing. A deadlock takes a look one step further.
    const Answer right = slow.answer(property.heading.name);
    if (is_breadth_first && right.second && *right.second + (property.heading.name == "deadlock" ? 1 : 0) <= deepest)
      CHECK(answer_of(property) == right);
  }
}

TEST_CASE("random models agree with a slow search") {
  std::set<Result> results;
  for (uint64_t seed = 0; seed < test_support::affordable(150); ++seed) {
    Dice dice(seed);
    const std::string text = random_model(dice);
    CAPTURE(text);
    const auto system = test_support::compile_text(text);
    const SlowSearch slow(*system);
    const CheckResult alone = check(*system, {});
    compare_whole(alone, slow, true);
    for (const PropertyResult& property : alone.properties) results.insert(result_of(property.verdict));
    const CheckOptions shared{.threads = static_cast<unsigned>(dice.between(2, 5))};
    const CheckResult together = check(*system, shared);
    compare_whole(together, slow, true);
    CHECK(all_steps(together) == all_steps(alone));
    compare_whole(check(*system, {.strategy = Strategy::DepthFirst}), slow, false);

    const CheckResult hasty = check(*system, {.threads = shared.threads, .fail_fast = true});
    CHECK(hasty.result() == alone.result());
    compare_part(hasty, slow);
    if (slow.states() < 2) continue;
    compare_under_limits(*system, slow, shared, dice);
    compare_under_limits(*system, slow, {.strategy = Strategy::DepthFirst}, dice);
  }
  CHECK(results.size() == 4);
}

}  // namespace
}  // namespace vervet
