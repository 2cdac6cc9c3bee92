// The transitions between stored states, at five bytes each for most models. Ids vary from run to run on several
// threads, but the order of the starts, and of each state's edges, is always the same. It is that of their steps,
// except that a stubborn set comes before the rest.
#pragma once

#include <bit>
#include <cstring>
#include <deque>
#include <span>

#include "search/store/store.hpp"
#include "system/system.hpp"

namespace vervet {

struct Edge {
  StateId target{};
  StepId step{};
};

class Edges {
 public:
  class Iterator {
   public:
    Edge operator*() const { return (*edges_)[index_]; }
    void operator++() { ++index_; }
    bool operator==(const Iterator&) const = default;

    const Edges* edges_;
    uint32_t index_;
  };

  Edges() = default;
  Edges(const uint8_t* bytes, uint32_t count, uint32_t stride) : bytes_(bytes), count_(count), stride_(stride) {}

  uint32_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  Edge operator[](uint32_t index) const {
    Word packed = 0;
    std::memcpy(&packed, bytes_ + (size_t{index} * stride_), sizeof packed);
    return {static_cast<StateId>(packed), static_cast<StepId>((packed >> 32) & (UINT32_MAX >> (64 - (8 * stride_))))};
  }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, count_}; }

 private:
  const uint8_t* bytes_ = nullptr;
  uint32_t count_ = 0;
  uint32_t stride_ = 0;
};

class Graph {
 public:
  /// Gathers the transitions of one batch at a time, for one thread.
  class Writer {
   public:
    explicit Writer(Graph& graph) : graph_(graph), pending_(&graph.memory_), cuts_(&graph.memory_) {}
    void add(const Successors& successors, const StateId* targets);
    void add_cut(TransitionSource origin) { cuts_.push_back(origin); }
    /// `had_fault` has a flag for each state of the batch.
    void finish(Range batch, const uint8_t* had_fault);

   private:
    struct Pending {
      TransitionSource origin;
      StateId target;
    };
    Graph& graph_;
    BigVector<Pending> pending_;
    BigVector<TransitionSource> cuts_;
    std::deque<Pages> blocks_;
    size_t used_ = 0;
  };

  Graph(const ModelSignature& signature, MemoryBudget& memory);
  Writer& new_writer() { return writers_.emplace_back(*this); }
  /// Makes room for ids below `capacity`.
  void reserve(uint32_t capacity) { lists_.grow(size_t{capacity} * sizeof(uint8_t*)); }

  /// Every way to start, of which several may give one state.
  BigVector<Edge> starts;

  Edges edges(StateId state) const {
    const uint8_t* list = list_of(state);
    return list == nullptr ? Edges() : Edges(list + sizeof(uint32_t), header(list) & ~flags, stride_);
  }
  /// The steps that an assumption cuts in the state. They are stored as edges are, but their targets mean nothing.
  Edges cuts(StateId state) const {
    if (!has_cuts(state)) return {};
    const uint8_t* list = list_of(state) + sizeof(uint32_t) + (size_t{edges(state).size()} * stride_);
    return {list + sizeof(uint32_t), header(list), stride_};
  }
  bool has_cuts(StateId state) const { return list_of(state) != nullptr && (header(list_of(state)) & cuts_flag) != 0; }
  /// Whether the state may have more edges than these: a limit came first, or one of its steps is an error.
  bool is_open(StateId state) const { return list_of(state) == nullptr || (header(list_of(state)) & open_flag) != 0; }
  void prefetch_place(StateId state) const { __builtin_prefetch(lists_.as<uint8_t*>() + number_of(state)); }
  /// A list of a few edges often crosses into the next cache line.
  [[gnu::always_inline]] void prefetch_edges(StateId state) const {
    const auto list = std::bit_cast<uintptr_t>(list_of(state));
    for (const uintptr_t place : {list, list + 40}) __builtin_prefetch(std::bit_cast<const void*>(place));
  }

 private:
  static constexpr uint32_t open_flag = 1U << 31;
  static constexpr uint32_t cuts_flag = 1U << 30;
  static constexpr uint32_t flags = open_flag | cuts_flag;

  const uint8_t* list_of(StateId state) const { return lists_.as<uint8_t*>()[number_of(state)]; }
  static uint32_t header(const uint8_t* list) {
    uint32_t value = 0;
    std::memcpy(&value, list, sizeof value);
    return value;
  }

  MemoryBudget& memory_;
  uint32_t stride_;
  Pages lists_;
  std::deque<Writer> writers_;
};

}  // namespace vervet
