// Two-phase commit: models/commit.vet, line for line, in C++.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <vervet/vervet.hpp>

enum class Work : uint8_t { Working, Prepared, Committed, Aborted };
enum class Decision : uint8_t { Open, Committed, Aborted };

template <size_t N>
struct Commit {
  std::array<Work, N> work{};
  Decision decision{};
  std::bitset<N> heard;
  std::bitset<N> sent_ready;
  bool sent_commit = false;
  bool sent_abort = false;

  bool has(Work phase) const { return std::ranges::find(work, phase) != work.end(); }
};

template <size_t N>
vervet::Machine<Commit<N>> two_phase_commit() {
  using State = Commit<N>;
  const auto workers = vervet::range(0, N - 1).named("w");
  const auto is_working = [](const State& s, size_t w) { return s.work[w] == Work::Working; };

  vervet::Machine<State> commit;
  commit.action("prepare", workers).when(is_working).does([](State& s, size_t w) {
    s.work[w] = Work::Prepared;
    s.sent_ready[w] = true;
  });
  commit.action("give_up", workers).when(is_working).does([](State& s, size_t w) { s.work[w] = Work::Aborted; });
  commit.action("hear", workers)
      .when([](const State& s, size_t w) { return s.decision == Decision::Open && s.sent_ready[w]; })
      .does([](State& s, size_t w) { s.heard[w] = true; });
  commit.action("commit")
      .when([](const State& s) { return s.decision == Decision::Open && s.heard.all(); })
      .does([](State& s) {
        s.decision = Decision::Committed;
        s.sent_commit = true;
      });
  commit.action("abort").when([](const State& s) { return s.decision == Decision::Open; }).does([](State& s) {
    s.decision = Decision::Aborted;
    s.sent_abort = true;
  });
  commit.action("learn_commit", workers)
      .when([](const State& s) { return s.sent_commit; })
      .does([](State& s, size_t w) { s.work[w] = Work::Committed; });
  commit.action("learn_abort", workers).when([](const State& s) { return s.sent_abort; }).does([](State& s, size_t w) {
    s.work[w] = Work::Aborted;
  });

  commit.final("settled", [](const State& s) { return !s.has(Work::Working) && !s.has(Work::Prepared); });
  commit.invariant("agreement", [](const State& s) { return !(s.has(Work::Committed) && s.has(Work::Aborted)); });
  return commit;
}
