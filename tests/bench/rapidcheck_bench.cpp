// The peer's side of the guarded counter. It prints its steps.
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <iostream>

#include "guarded_counter.hpp"

namespace {

struct Up : rc::state::Command<int, Counter> {
  void checkPreconditions(const int& model) const override { RC_PRE(model < Counter::limit); }
  void apply(int& model) const override { ++model; }
  void run(const int& model, Counter& counter) const override {
    counter.up();
    RC_ASSERT(counter.value() == model + 1);
  }
};

struct Down : rc::state::Command<int, Counter> {
  void checkPreconditions(const int& model) const override { RC_PRE(model > 0); }
  void apply(int& model) const override { --model; }
  void run(const int& model, Counter& counter) const override {
    counter.down();
    RC_ASSERT(counter.value() == model - 1);
  }
};

}  // namespace

int main() {
  const bool passed = rc::check([] {
    Counter counter;
    rc::state::check(0, counter, rc::state::gen::execOneOfWithArgs<Up, Down>());
  });
  std::cout << Counter::steps << '\n';
  return passed ? 0 : 1;
}
