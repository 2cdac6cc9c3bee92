// How to read a model file, and how to walk or test it. The command line and the C++ library both fill this in, so each
// field is named after its option, and is empty where that was not given.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/conditions.hpp"
#include "testgen/cover.hpp"
#include "testing/strategies.hpp"

namespace vervet::model_file {

/// New values for constants, by name.
using Defines = std::map<std::string, std::string>;
using WarningHandler = std::function<void(const Diagnostic&)>;

struct Settings {
  // How to read the model.
  std::vector<std::string> files;
  Defines defines;
  std::optional<std::string> view;
  std::optional<std::string> start_element;
  std::optional<uint64_t> bound;

  // For walk and test.
  std::optional<testgen::Cover> cover;
  std::optional<uint64_t> restart_cost;
  std::optional<uint64_t> max_length;
  std::optional<uint64_t> strength;
  std::optional<uint64_t> step_budget;
  std::optional<std::string> keep;
  std::vector<std::string> excused;
  std::optional<uint64_t> seed;

  // For test.
  std::optional<Monkey> monkey;
  std::optional<uint64_t> steps;
  std::optional<std::string> replay;
  std::optional<Shard> shard;
  std::optional<double> step_timeout;
};

Conditions conditions_from(const Settings& settings);

}  // namespace vervet::model_file
