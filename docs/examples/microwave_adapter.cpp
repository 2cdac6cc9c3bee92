// Lets `vervet test models/microwave.vet` drive the controller. With --borrow-bug, it has the fault.
#include <boost/json.hpp>
#include <iostream>

#include "microwave.hpp"

int main(int argc, char** argv) {
  const Microwave fresh(argc > 1 && std::string_view(argv[1]) == "--borrow-bug");
  Microwave oven = fresh;
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  for (std::string line; std::getline(std::cin, line);) {
    boost::json::object request = boost::json::parse(line).as_object();
    const boost::json::value action = request["action"];
    bool done = true;
    if (request["op"] == "reset") oven = fresh;
    if (action == "press") done = oven.press(request["args"].at("d").to_number<int>());
    if (action == "start") done = oven.start();
    if (action == "stop") done = oven.stop();
    if (action == "open_door") done = oven.open_door();
    if (action == "close_door") done = oven.close_door();
    if (action == "tick") done = oven.tick();

    constexpr std::array modes{"Setup", "Cooking", "Paused"};
    const boost::json::object state{{"mode", modes.at(static_cast<size_t>(oven.mode()))},
                                    {"door_open", oven.door_open()},
                                    {"display", boost::json::value_from(oven.display())}};
    std::cout << boost::json::object{{"state", state}, {"refused", !done}} << '\n';
    // While more requests are waiting, their replies can share one write.
    if (std::cin.rdbuf()->in_avail() <= 0) std::cout.flush();
  }
}
