// A run as lanes and messages. A model does not declare these, so they are read from the run. A lane is a copy of a
// process, a copy of a file, or a value of a symmetric type. A message is a member of a channel, a bag or a set[N]: the
// step that adds it sends it, and the step that takes it out receives it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/trace.hpp"

namespace vervet {

struct SequenceDiagram {
  struct Message {
    std::string text;
    size_t from = 0;
    size_t to = 0;
  };
  struct Step {
    size_t position = 0;
    size_t lane = 0;
    /// The step's label, without what the name of its lane says.
    std::string label;
    bool has_failed = false;
    std::vector<Message> received;
    /// What it sends that no later step receives.
    std::vector<Message> unreceived;
  };

  std::vector<std::string> lanes;
  /// The first is the start, or stands for all the steps that are left out.
  std::vector<Step> steps;
  std::optional<size_t> loop;
  /// Whether it shows more than a list of the steps would: several lanes, and processes, copies or messages in them.
  bool is_informative = false;
};

/// Shows the end of a run that is longer than `most_steps`. Positions are those of `show_folded`.
SequenceDiagram sequence_diagram_of(const System& system, const Trace& trace, size_t most_steps);

}  // namespace vervet
