// The loop that applies one action to a batch of states. It is compiled with the user's guard and effect inside it,
// so the only indirect call is one for the whole batch.
#pragma once

#include <algorithm>
#include <atomic>
#include <vervet/detail/calling.hpp>
#include <vervet/detail/packing.hpp>
#include <vervet/domain.hpp>

namespace vervet::api::detail {

inline constexpr std::atomic<bool> never_set = false;

/// A batch of states, and the arrays that receive their successors.
struct Expansion {
  /// A kernel calls this from inside a catch block.
  using Handler = void (*)(void* context, uint32_t source, uint32_t step);

  const void* const* sources = nullptr;
  const Word* packed_sources = nullptr;
  uint32_t count = 0;
  bool keep_self_loops = true;
  InternTable* table = nullptr;
  /// Once this is set, a kernel may leave states out.
  const std::atomic<bool>* stop = &never_set;

  Word* states = nullptr;
  /// This receives two 32-bit numbers for each successor: the index of its source, and its step.
  void* origins = nullptr;
  Word* results = nullptr;
  size_t result_words = 0;
  uint8_t* moved = nullptr;
  uint32_t listed = 0;
  uint64_t fired = 0;
  Handler on_exception = nullptr;
  void* context = nullptr;
};

class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  virtual bool is_enabled(const void* state, uint32_t list) const = 0;
  /// Tries the action's argument list `list`, whose step number is `step`, in every source. The batch has room for a
  /// successor of each.
  virtual void expand(uint32_t list, uint32_t step, Expansion& batch) const = 0;
};

/// A few successors that are not packed yet.
template <class State, class R>
class PendingSuccessors {
 public:
  static constexpr uint32_t room = std::clamp(uint32_t{8192 / sizeof(State)}, 1U, Packed<State> ? 64U : 16U);

  [[gnu::always_inline]] State& copy(uint32_t index, const State& source) {
    if constexpr (Packed<State>) {
      return *std::construct_at(std::addressof(states_[index].value), source);
    } else {
      return states_[index].emplace(source);
    }
  }

  [[gnu::noinline]] void pack_into(uint32_t count, uint32_t step, Expansion& batch) const {
    constexpr size_t words = words_of<State>;
    // The compiler knows that no store changes these copies, so it keeps them in registers.
    const Expansion out = batch;
    size_t listed = out.listed;
    for (uint32_t i = 0; i < count; ++i) {
      const std::array<uint32_t, 2> origin{sources[i], step};
      const std::array<Word, words> packed = pack(state(i), *out.table);
      Word change = 0;
#pragma GCC unroll 8
      for (size_t word = 0; word < words; ++word) {
        change |= packed[word] ^ out.packed_sources[(origin[0] * words) + word];
        out.states[(listed * words) + word] = packed[word];
      }
      if constexpr (!std::is_void_v<R>) {
        std::memset(out.results + (listed * out.result_words), 0, out.result_words * sizeof(Word));
        std::memcpy(out.results + (listed * out.result_words), &results[i], sizeof results[i]);
      }
      std::memcpy(static_cast<char*>(out.origins) + (listed * sizeof origin), &origin, sizeof origin);
      out.moved[origin[0]] |= static_cast<uint8_t>(change != 0);
      listed += static_cast<size_t>(change != 0) | static_cast<size_t>(out.keep_self_loops);
    }
    batch.listed = static_cast<uint32_t>(listed);
    batch.fired += count;
  }

  std::array<uint32_t, room> sources;
  std::array<std::array<Word, words_of<std::conditional_t<std::is_void_v<R>, bool, R>>>, room> results;

 private:
  /// Unlike Uninitialised, it writes nothing when it is made.
  union Raw {
    Raw() {}  // NOLINT(modernize-use-equals-default): that would delete it
    State value;
  };

  const State& state(uint32_t index) const {
    if constexpr (Packed<State>) {
      return states_[index].value;
    } else {
      return *states_[index];
    }
  }

  std::array<std::conditional_t<Packed<State>, Raw, std::optional<State>>, room> states_;
};

template <class State, class GuardFunction, class EffectFunction, class... Given>
class ActionKernel final : public Kernel {
 public:
  ActionKernel(Arguments<Given...> arguments, GuardFunction guard, EffectFunction effect)
      : arguments_(std::move(arguments)), guard_(std::move(guard)), effect_(std::move(effect)) {}

  bool is_enabled(const void* state, uint32_t list) const override {
    return allows(guard_, *static_cast<const State*>(state), arguments_[list]);
  }

  // This makes three passes over a few states at a time: guards, effects and packing. Guards then need no branch, and
  // a state is not read in whole words right after one of its bytes was written, which stalls the processor.
  void expand(uint32_t list, uint32_t step, Expansion& batch) const override {
    const auto arguments = arguments_[list];
    const void* const* sources = batch.sources;
    PendingSuccessors<State, R> pending;
    for (uint32_t first = 0, count = batch.count; first < count; first += pending.room) {
      if (batch.stop->load(std::memory_order_relaxed)) return;
      uint32_t enabled = 0;
      for (uint32_t source = first, end = std::min(count, first + pending.room); source < end; ++source) {
        try {
          pending.sources[enabled] = source;
          enabled += allows(guard_, *static_cast<const State*>(sources[source]), arguments) ? 1U : 0U;
        } catch (...) {
          batch.on_exception(batch.context, source, step);
        }
      }
      uint32_t made = 0;
      for (uint32_t i = 0; i < enabled; ++i) {
        const uint32_t source = pending.sources[made] = pending.sources[i];
        try {
          State& next = pending.copy(made, *static_cast<const State*>(sources[source]));
          if constexpr (std::is_void_v<R>) {
            call_with(effect_, arguments, next);
          } else {
            pending.results[made] = pack<R>(call_with(effect_, arguments, next), *batch.table);
          }
          ++made;
        } catch (...) {
          batch.on_exception(batch.context, source, step);
        }
      }
      if (made > 0) pending.pack_into(made, step, batch);
    }
  }

 private:
  using R = Returned<EffectFunction, State, Given...>;

  Arguments<Given...> arguments_;
  GuardFunction guard_;
  EffectFunction effect_;
};

template <class State>
class StartKernel final : public Kernel {
 public:
  explicit StartKernel(std::function<std::optional<State>(uint32_t list)> make) : make_(std::move(make)) {}

  bool is_enabled(const void*, uint32_t) const override { return false; }

  void expand(uint32_t list, uint32_t step, Expansion& batch) const override {
    try {
      const std::optional<State> state = make_(list);
      if (!state) return;
      PendingSuccessors<State, void> pending;
      pending.sources[0] = 0;
      pending.copy(0, *state);
      pending.pack_into(1, step, batch);
    } catch (...) {
      batch.on_exception(batch.context, 0, step);
    }
  }

 private:
  std::function<std::optional<State>(uint32_t list)> make_;
};

}  // namespace vervet::api::detail
