// What the in-process monkeys are timed on. Each tool computes what it expects, acts and compares, at every step.
#pragma once

#include <cstdint>

class Counter {
 public:
  static constexpr int limit = 100;
  /// Over all counters, so that every tool's steps are counted alike.
  static inline uint64_t steps = 0;

  void up() { ++value_, ++steps; }
  void down() { --value_, ++steps; }
  int value() const { return value_; }

 private:
  int value_ = 0;
};
