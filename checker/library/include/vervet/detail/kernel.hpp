// The loop that applies one action to a batch of states. It is compiled with the user's guard and effect inside it,
// so the only indirect call is one for the whole batch.
#pragma once

#include <vervet/detail/calling.hpp>
#include <vervet/detail/packing.hpp>
#include <vervet/domain.hpp>

namespace vervet::api::detail {

/// A batch of states, and the arrays that receive their successors.
struct Expansion {
  /// Called from inside a catch block.
  using Handler = void (*)(void* context, uint32_t source, uint32_t step);

  const void* const* sources = nullptr;
  const Word* packed_sources = nullptr;
  uint32_t count = 0;
  bool keep_self_loops = true;
  Shelf* shelf = nullptr;

  Word* states = nullptr;
  /// Pairs of 32-bit numbers: a source and a step.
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
  /// Tries one argument list, which is `step`, in every source. There is room for a successor of each.
  virtual void expand(uint32_t list, uint32_t step, Expansion& batch) const = 0;
};

/// The part of an Expansion that changes with each successor, as locals that no store can alias.
template <class State>
class Output {
 public:
  static constexpr size_t words = words_of<State>;

  Output(Expansion& batch, uint32_t step) : batch_(batch), step_(step) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() {
    batch_.listed = listed_;
    batch_.fired += fired_;
  }

  template <class R>
  [[gnu::always_inline]] void add_result(const R& result) {
    const auto packed = pack(result, *batch_.shelf);
    Word* place = batch_.results + (listed_ * batch_.result_words);
    std::memset(place, 0, batch_.result_words * sizeof(Word));
    std::memcpy(place, &packed, sizeof packed);
  }

  [[gnu::always_inline]] void add(uint32_t source, const State& next) {
    const auto packed = pack(next, *batch_.shelf);
    Word change = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < words; ++i) {
      change |= packed[i] ^ sources_[(source * words) + i];
      states_[(listed_ * words) + i] = packed[i];
    }
    const std::array<uint32_t, 2> origin{source, step_};
    std::memcpy(origins_ + (listed_ * sizeof origin), &origin, sizeof origin);
    const bool moved = change != 0;
    moved_[source] |= static_cast<uint8_t>(moved);
    listed_ += static_cast<uint32_t>(moved) | keep_self_loops_;
    ++fired_;
  }

 private:
  Expansion& batch_;
  uint32_t step_;
  uint32_t listed_ = batch_.listed;
  uint32_t fired_ = 0;
  uint32_t keep_self_loops_ = batch_.keep_self_loops ? 1 : 0;
  const Word* sources_ = batch_.packed_sources;
  Word* states_ = batch_.states;
  char* origins_ = static_cast<char*>(batch_.origins);
  uint8_t* moved_ = batch_.moved;
};

template <class State, class GuardFunction, class EffectFunction, class... Given>
class ActionKernel final : public Kernel {
 public:
  ActionKernel(Arguments<Given...> arguments, GuardFunction guard, EffectFunction effect)
      : arguments_(std::move(arguments)), guard_(std::move(guard)), effect_(std::move(effect)) {}

  bool is_enabled(const void* state, uint32_t list) const override {
    return allows(guard_, *static_cast<const State*>(state), arguments_[list]);
  }

  void expand(uint32_t list, uint32_t step, Expansion& batch) const override {
    const auto arguments = arguments_[list];
    const void* const* sources = batch.sources;
    Output<State> output(batch, step);
    for (uint32_t source = 0, count = batch.count; source < count; ++source) {
      try {
        const State& state = *static_cast<const State*>(sources[source]);
        if (!allows(guard_, state, arguments)) continue;
        State next(state);
        if constexpr (std::is_void_v<R>) {
          call_with(effect_, arguments, next);
        } else {
          output.template add_result<R>(call_with(effect_, arguments, next));
        }
        output.add(source, next);
      } catch (...) {
        batch.on_exception(batch.context, source, step);
      }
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
    Output<State> output(batch, step);
    try {
      if (const std::optional<State> state = make_(list)) output.add(0, *state);
    } catch (...) {
      batch.on_exception(batch.context, 0, step);
    }
  }

 private:
  std::function<std::optional<State>(uint32_t list)> make_;
};

}  // namespace vervet::api::detail
