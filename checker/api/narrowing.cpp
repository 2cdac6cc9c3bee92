#include "api/narrowing.hpp"

#include <mutex>
#include <utility>

#include "api/machine_system.hpp"
#include "support/random.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace vervet::api::detail {
namespace {

/// Where the varying bits of one wide word lie in a narrow state.
struct Lane {
  Word mask = 0;
  Word constant = 0;
  uint32_t word = 0;
  uint32_t shift = 0;
};

#ifdef __x86_64__
#define VERVET_BIT_MOVES [[gnu::target("bmi2")]]
// The first two Zens have these instructions, and take hundreds of cycles over them.
bool has_bit_moves() {
  return __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("znver1") && !__builtin_cpu_is("znver2");
}
VERVET_BIT_MOVES Word extract(Word word, Word mask) { return _pext_u64(word, mask); }
VERVET_BIT_MOVES Word deposit(Word bits, Word mask) { return _pdep_u64(bits, mask); }
#else
#define VERVET_BIT_MOVES
bool has_bit_moves() { return false; }
Word extract(Word, Word) { __builtin_trap(); }
Word deposit(Word, Word) { __builtin_trap(); }
#endif

/// With a fixed number of lanes and one narrow word, all but the states stays in registers.
template <size_t Count>
VERVET_BIT_MOVES Word squeeze_few(const Lane* given, const Word* wide, size_t count, Word* out) {
  std::array<Lane, Count> lanes;
  std::copy_n(given, Count, lanes.begin());
  std::array<Word, Count> changed{};
  for (size_t i = 0; i < count; ++i, wide += Count) {
    Word narrow = 0;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < Count; ++lane) {
      changed[lane] |= wide[lane] ^ lanes[lane].constant;
      narrow |= extract(wide[lane], lanes[lane].mask) << lanes[lane].shift;
    }
    out[i] = narrow;
  }
  Word strays = 0;
  for (size_t lane = 0; lane < Count; ++lane) strays |= changed[lane] & ~lanes[lane].mask;
  return strays;
}

/// Returns the bits that strayed from their constants.
VERVET_BIT_MOVES Word squeeze(std::span<const Lane> lanes, const Word* wide, size_t count, Word* out, size_t words) {
  constexpr std::array few{squeeze_few<2>, squeeze_few<3>, squeeze_few<4>, squeeze_few<5>,
                           squeeze_few<6>, squeeze_few<7>, squeeze_few<8>};
  if (words == 1 && lanes.size() - 2 < few.size()) return few[lanes.size() - 2](lanes.data(), wide, count, out);
  Word strays = 0;
  uint32_t begun = UINT32_MAX;
  for (const Lane lane : lanes) {
    const bool is_first = std::exchange(begun, lane.word) != lane.word;
    Word* to = out + lane.word;
    for (const Word *from = wide++, *end = to + (count * words); to < end; from += lanes.size(), to += words) {
      strays |= (*from & ~lane.mask) ^ lane.constant;
      *to = (is_first ? 0 : *to) | (extract(*from, lane.mask) << lane.shift);
    }
  }
  return strays;
}

VERVET_BIT_MOVES void spread(std::span<const Lane> lanes, const Word* narrow, size_t count, size_t words, Word* out) {
  for (size_t i = 0; i < count; ++i, narrow += words) {
    for (const Lane& lane : lanes) *out++ = lane.constant | deposit(narrow[lane.word] >> lane.shift, lane.mask);
  }
}

uint32_t bits_in(std::span<const Lane> lanes) {
  int count = 0;
  for (const Lane& lane : lanes) count += std::popcount(lane.mask);
  return static_cast<uint32_t>(count);
}

/// Spare room in a narrow word goes to neighbours of the bits that vary: first those below in the same byte, for an
/// enumerator that was not seen, and then those above, for a counter.
void add_slack(std::span<Lane> lanes) {
  constexpr int rounds_down = 7;
  constexpr int rounds_up = 16;
  for (int round = 0; round < rounds_down + rounds_up; ++round) {
    for (Lane& lane : lanes) {
      const Word neighbours = round < rounds_down ? (lane.mask >> 1) & 0x7F7F7F7F7F7F7F7F : lane.mask << 1;
      for (Word next = neighbours & ~lane.mask; next != 0 && bits_in(lanes) < 64; next &= next - 1) {
        lane.mask |= next & -next;
      }
    }
  }
}

class Narrowed final : public System {
 public:
  Narrowed(const System& wide, const BitsInUse& bits) : wide_(wide), signature_(wide.signature()) {
    for (const Word mask : bits.varying) lanes_.push_back({mask});
    uint32_t word = 0;
    for (size_t begin = 0, end = 0; begin < lanes_.size(); begin = end, ++word) {
      while (end < lanes_.size() && bits_in({&lanes_[begin], end + 1 - begin}) <= 64) ++end;
      const std::span group(&lanes_[begin], end - begin);
      add_slack(group);
      signature_.state_bits = signature_.machine_bits = (64 * word) + bits_in(group);
      // An earlier word counts for more in the order of states, so it takes the higher bits.
      for (size_t i = begin; i < end; ++i) {
        lanes_[i].constant = bits.usual[i] & ~lanes_[i].mask;
        lanes_[i].word = word;
        lanes_[i].shift = bits_in(group.subspan(i + 1 - begin)) % 64;
      }
    }
  }

  const ModelSignature& signature() const override { return signature_; }

  void expand(StateBatch states, Range& steps, Successors& out) const override {
    const std::vector<Word> sources = widen(states.words, states.count);
    std::vector<Word> targets = borrow(out.capacity * lanes_.size());
    out.states.swap(targets);
    wide_.expand({sources.data(), states.count}, steps, out);
    out.states.swap(targets);
    if (squeeze(lanes_, targets.data(), out.count, out.states.data(), out.words) != 0) refuse(targets.data(), out);
    const std::scoped_lock lock(lending_);
    buffers_.push_back(std::move(targets));
  }

  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override {
    wide_.test(predicate, instances, WideCases(*this, predicate, cases).cases, out);
  }
  Fault step_fault(const Word* state, StepId step) const override {
    return wide_.step_fault(widen(state).data(), step);
  }
  Fault predicate_fault(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const override {
    return wide_.predicate_fault(predicate, instance, WideCases(*this, predicate, one).cases);
  }
  std::vector<std::string> explain(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const override {
    return wide_.explain(predicate, instance, WideCases(*this, predicate, one).cases);
  }
  Value show_state(const Word* state) const override { return wide_.show_state(widen(state).data()); }
  Value show_result(StepId step, const Word* result) const override { return wide_.show_result(step, result); }

 private:
  struct WideCases {
    WideCases(const Narrowed& system, PredicateId predicate, const PredicateBatch& narrow) : cases(narrow) {
      states = system.widen(narrow.states, count_states(narrow));
      cases.states = states.data();
      if (system.signature_.predicate(predicate).scope != PredicateInfo::Scope::Transition) return;
      targets = system.widen(narrow.targets, narrow.count);
      cases.targets = targets.data();
    }

    PredicateBatch cases;
    std::vector<Word> states;
    std::vector<Word> targets;
  };

  std::vector<Word> widen(const Word* states, size_t count = 1) const {
    std::vector<Word> wide(count * lanes_.size());
    spread(lanes_, states, count, signature_.words(), wide.data());
    return wide;
  }

  std::vector<Word> borrow(size_t words) const {
    std::vector<Word> buffer;
    if (const std::scoped_lock lock(lending_); !buffers_.empty()) {
      buffer = std::move(buffers_.back());
      buffers_.pop_back();
    }
    buffer.resize(std::max(words, buffer.size()));
    return buffer;
  }

  [[noreturn]] void refuse(const Word* target, Successors& out) const {
    while (squeeze(lanes_, target, 1, out.states.data(), out.words) == 0) target += lanes_.size();
    throw TooNarrow{{target, target + lanes_.size()}};
  }

  const System& wide_;
  ModelSignature signature_;
  std::vector<Lane> lanes_;
  mutable std::mutex lending_;
  mutable std::vector<std::vector<Word>> buffers_;
};

}  // namespace

bool can_narrow(const ModelSignature& signature) {
  // Batches of still wider states would not fit the processor's cache.
  constexpr size_t most_words = 64;
  return signature.words() > 1 && signature.words() <= most_words && has_bit_moves();
}

BitsInUse sample_bits(const System& system) {
  constexpr int64_t allowance = 500'000;
  const ModelSignature& signature = system.signature();
  BitsInUse bits{std::vector<Word>(signature.words())};
  Random random(0, "narrowing");
  Successors next(signature, 256);
  std::vector<Word> state(signature.words());
  std::vector<Word> chosen(signature.words());
  int64_t work = 0;
  while (work < allowance) {
    const uint64_t length = uint64_t{16} << random.below(8);
    for (uint64_t position = 0, choices = 1; position < length && choices > 0 && work < allowance; ++position) {
      Range steps = position == 0 ? signature.starts : signature.steps;
      work += 8 + steps.size();
      next.keep_self_loops = position == 0;
      for (choices = 0; !steps.empty();) {
        system.expand({state.data(), 1}, steps, next);
        for (uint32_t i = 0; i < next.count; ++i) {
          bits.add(next.state(i));
          if (random.one_in(++choices)) std::copy_n(next.state(i), chosen.size(), chosen.begin());
        }
      }
      state = chosen;
    }
  }
  return bits;
}

std::unique_ptr<System> narrow(const System& wide, const BitsInUse& bits) {
  if (bits.usual.empty()) return nullptr;
  auto narrowed = std::make_unique<Narrowed>(wide, bits);
  return narrowed->signature().words() < wide.signature().words() ? std::move(narrowed) : nullptr;
}

}  // namespace vervet::api::detail
