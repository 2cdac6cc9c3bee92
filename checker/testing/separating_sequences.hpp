// Finds requests whose replies tell a state from the others that a faulty program might be in. A set of them is an
// identifier of the state, as in the HSI method (Lee and Yannakakis, 1996). Each sequence is made of shortest ones for
// single rivals, and goes on while it can rule out more of them.
#pragma once

#include <unordered_map>

#include "testing/visible_machine.hpp"

namespace vervet::testing {

/// The requests of a VisibleMachine.
using Sequence = std::vector<uint32_t>;

struct Identifier {
  /// Each begins in the state.
  std::vector<Sequence> sequences;
  /// Whether they rule out every rival that any requests can.
  bool is_whole = true;
  /// For each edge into the state, the rivals that take it before they are ruled out. If it is the faulty one, they
  /// do not go where the model says.
  std::unordered_map<testgen::EdgeId, std::vector<testgen::Node>> returning;
};

class SeparatingSequences {
 public:
  SeparatingSequences(const VisibleMachine& machine, Budget& budget) : machine_(machine), budget_(budget) {}

  /// Work is counted in requests that are tried.
  void allow_work(int64_t in_all, int64_t for_one_rival);
  bool has_work_left() const { return work_left_ > 0; }
  /// In the program, the `faulty` edge leads to the rival. It may be `none`.
  Identifier identify(testgen::Node state, std::vector<testgen::Node> rivals, testgen::EdgeId faulty);
  /// Whether the sequence rules the rival out, with the same meaning of `faulty`.
  bool rules_out(const Sequence& sequence, testgen::Node state, testgen::Node rival, testgen::EdgeId faulty);

 private:
  /// A program that went to `origin` in place of the right state, and has now come to `node`.
  struct Rival {
    testgen::Node origin = 0;
    testgen::Node node = 0;
    testgen::EdgeId last_edge = testgen::none;
  };
  enum class Answer : uint8_t { Differs, Same, Merged, Unknown };
  struct Search {
    /// It is empty if none was found.
    Sequence sequence;
    bool is_impossible = false;
  };

  testgen::Node after(testgen::Node state, const VisibleMachine::Move* move) const {
    return move != nullptr ? machine_.graph.target[move->edge] : state;
  }
  /// Sends the request, to which the model's answer is the predictable move `right`, or else a refusal.
  Answer advance(testgen::Node state, uint32_t request, const VisibleMachine::Move* right, Rival& rival,
                 testgen::EdgeId faulty);
  Search shortest(testgen::Node state, Rival rival, testgen::EdgeId faulty);

  const VisibleMachine& machine_;
  Budget& budget_;
  int64_t work_left_ = 0;
  int64_t work_for_one_rival_ = 0;
  /// The pairs of a state and a rival for which a whole search found nothing, and whether that is a proof.
  std::unordered_map<uint64_t, bool> inseparable_;
};

}  // namespace vervet::testing
