// The library's side of bench_library.py: `library_bench WORK SIZE` prints a check's JSON, or a monkey's steps.
#include <iostream>
#include <vector>

#include "commit.hpp"
#include "guarded_counter.hpp"

namespace {

template <class State>
int run_check(const vervet::Machine<State>& machine) {
  const auto report = vervet::check(machine);
  std::cout << report.json << '\n';
  return report.exit_code();
}

/// Its states have no fixed size.
vervet::Machine<std::vector<int>> queue(size_t room) {
  using Queue = std::vector<int>;
  vervet::Machine<Queue> machine;
  machine.action("put", vervet::range(0, 9))
      .when([=](const Queue& it) { return it.size() < room; })
      .does([](Queue& it, int item) { it.push_back(item); });
  machine.action("take").when([](const Queue& it) { return !it.empty(); }).does([](Queue& it) {
    it.erase(it.begin());
  });
  return machine;
}

vervet::Report run_monkey(std::string_view kind, uint64_t steps) {
  const auto can_go_up = [](int value) { return value < Counter::limit; };
  const auto can_go_down = [](int value) { return value > 0; };
  const auto go_up = [](int& value) { ++value; };
  const auto go_down = [](int& value) { --value; };
  const auto make = [] { return Counter(); };
  if (kind == "commands") {
    vervet::Commands commands(make, &Counter::value);
    commands.command("up").when(can_go_up).expects(go_up).does(&Counter::up);
    commands.command("down").when(can_go_down).expects(go_down).does(&Counter::down);
    return vervet::test(commands, {.steps = steps, .seed = 1});
  }
  vervet::Machine<int> machine;
  vervet::Fixture fixture(machine, make);
  fixture.on(machine.action("up").when(can_go_up).does(go_up), &Counter::up);
  fixture.on(machine.action("down").when(can_go_down).does(go_down), &Counter::down);
  fixture.compare("state", &Counter::value, [](int value) { return value; });
  return vervet::test(fixture, {.monkey = vervet::Monkey::Smart, .steps = steps, .seed = 1});
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  const std::string_view work = words[1];
  const uint64_t size = std::stoull(words[2]);
  if (work == "commit")
    return size == 8 ? run_check(two_phase_commit<8>()) : size == 9 ? run_check(two_phase_commit<9>()) : 2;
  if (work == "queue") return run_check(queue(size));
  const vervet::Report report = run_monkey(work, size);
  std::cout << Counter::steps << '\n';
  return report.exit_code();
}
