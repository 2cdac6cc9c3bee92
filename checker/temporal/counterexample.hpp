// Turns a run of the state graph into a trace, with the sentences that say why an endless one is fair.
#pragma once

#include "system/verdict.hpp"
#include "temporal/product.hpp"

namespace vervet::temporal {

struct Run {
  /// The first edge is a start.
  std::vector<Edge> edges;
  /// The position that an endless run returns to. If it is the last one, the run stays there.
  std::optional<size_t> loop;

  void append(std::span<const ProductEdge> path);
};

/// Throws Stopped once the budget's grace time is over.
Violated counterexample(const FairKripkeStructure& kripke, Run run, std::vector<std::string> notes);

/// The result of `build`. The violation stands without a trace if a limit ends that.
Violated violated_by(const Budget& budget, const std::function<Violated()>& build);

}  // namespace vervet::temporal
