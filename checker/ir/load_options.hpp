// What a front end is asked to read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/model.hpp"

namespace vervet::ir {

struct LoadOptions {
  std::vector<std::string> paths;
  /// New values for constants, as text.
  std::map<std::string, std::string> defines;
  /// Expressions with commas between them, in the model's own language.
  std::string view;
  Evaluator evaluator;
  /// Where to list the defines that named a constant. Without this, one that names none is an error.
  std::set<std::string>* used_defines = nullptr;

  // For a drawing.
  std::string start_element;
  /// How far from zero its counters may go.
  std::optional<int64_t> bound;
  /// Whether a counter may stop rising where no guard could tell. The model then has the same runs, in other states.
  bool may_cap_counters = false;
  /// Walks list the dead edges themselves, and need no warnings about them.
  bool for_walks = false;
};

/// Reports the defines that are among `constants`, or refuses those that are not, as the request asks.
void account_for_defines(const LoadOptions& request, const std::vector<std::string>& constants);

/// Drops the properties, fairness and history, which play no part in walks and tests.
void keep_only_the_machine(Model& model);

}  // namespace vervet::ir
