// The text on a yEd node or edge: `name [guard] / action; SHARED:label INIT:action; REQTAG=a,b BLOCKED weight=0.3`.
#pragma once

#include <string>
#include <vector>

#include "frontend/graphwalker/drawing.hpp"

namespace vervet::graphwalker {

struct Label {
  std::string name;
  ScriptText guard;
  std::string shared_state;
  std::vector<ScriptText> actions;
  std::vector<ScriptText> model_actions;
  std::vector<ScriptText> test_values;
  std::vector<std::string> requirements;
  bool blocked = false;
  double weight = 0;
};

/// The text begins at `origin` in its file. Throws InputError, which it blames on the element.
Label parse_label(const std::string& text, const Span& element, const Location& origin);

}  // namespace vervet::graphwalker
