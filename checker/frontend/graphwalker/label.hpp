// The text on a yEd node or edge: `name [guard] / action; SHARED:label INIT:action; REQTAG=a,b BLOCKED weight=0.3`.
#pragma once

#include <string>
#include <vector>

#include "support/source.hpp"

namespace vervet::graphwalker {

struct Label {
  std::string name;
  std::string guard;
  std::string shared_state;
  std::vector<std::string> actions;
  std::vector<std::string> model_actions;
  std::vector<std::string> requirements;
  bool blocked = false;
};

/// Throws InputError, which it blames on `where`.
Label parse_label(const std::string& text, const Span& where);

}  // namespace vervet::graphwalker
