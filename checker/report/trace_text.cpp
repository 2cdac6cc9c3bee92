#include <fmt/core.h>

#include <algorithm>

#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

constexpr size_t line_width = 110;
constexpr size_t narrowest_label = 9;
constexpr size_t widest_label = 32;
/// The width of the column of labels is chosen from this many steps.
constexpr size_t steps_measured = 200;

/// Joins the parts with commas, and wraps onto new lines that start at `indent`.
std::string fill(const std::vector<std::string>& parts, size_t indent) {
  std::string text;
  size_t column = indent;
  for (const std::string& part : parts) {
    const size_t width = count_characters(part);
    if (!text.empty() && column + 2 + width > line_width) {
      text += ",\n" + std::string(indent, ' ');
      column = indent;
    } else if (!text.empty()) {
      text += ", ";
      column += 2;
    }
    text += printable(part);
    column += width;
  }
  return text;
}

}  // namespace

std::vector<std::string> describe_effects(const ShownStep& step, const std::optional<Value>& before) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : step.choices)
    parts.push_back(name == "either" ? "takes branch " + to_string(value)
                                     : "chooses " + name + " = " + to_string(value));
  if (step.fault) {
    const std::string place = to_string(step.fault->where);
    parts.push_back(fmt::format("error{}{}: {}", place.empty() ? "" : " at ", place, step.fault->message));
    return parts;
  }
  std::vector<std::string> effects;
  if (step.state) effects = before ? list_changes(*before, *step.state) : list_fields(*step.state);
  if (step.result) effects.insert(effects.begin(), "returns " + to_string(*step.result));
  if (effects.empty() && before) effects.emplace_back(step.refused ? "(not enabled, so no change)" : "(no change)");
  parts.insert(parts.end(), effects.begin(), effects.end());
  return parts;
}

void write_notes(std::ostream& out, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) out << "  " << printable(note) << '\n';
}

void for_each_in_excerpt(const ShownTrace& trace, size_t most_steps,
                         const std::function<void(size_t, const ShownStep&, const std::optional<Value>&)>& visit) {
  std::optional<Value> before;
  for (size_t position = 0; position <= trace.length; ++position) {
    if (trace.length > most_steps && position >= most_steps / 2) {
      const size_t tail = trace.length - (most_steps / 2);
      const size_t next = trace.loop && position <= *trace.loop + 1 ? std::min(*trace.loop, tail) : tail;
      if (next > position) before.reset();
      position = std::max(position, next);
    }
    ShownStep step = trace.step(position);
    visit(position, step, before);
    before = std::move(step.state);
  }
}

void write_trace(std::ostream& out, const ShownTrace& trace, Palette palette, size_t most_steps) {
  size_t label_width = narrowest_label;
  for (size_t position = 0; position <= std::min(trace.length, steps_measured); ++position) {
    const size_t width = count_characters(trace.step(position).label());
    if (width <= widest_label) label_width = std::max(label_width, width);
  }
  const size_t number_width = std::max<size_t>(4, std::to_string(trace.length).size());
  const std::string margin(number_width + 2, ' ');
  size_t next = 0;
  const auto write_step = [&](size_t position, const ShownStep& step, const std::optional<Value>& before) {
    if (position > next) {
      out << margin
          << palette.dim(fmt::format("… {} more; --format json has them all", counted(position - next, "step")))
          << '\n';
    }
    next = position + 1;
    const std::string label = printable(step.label());
    const size_t indent = margin.size() + label_width + 2;
    const std::string effects = fill(describe_effects(step, before), indent);
    const size_t width = count_characters(label);
    std::string gap(effects.empty() ? 0 : label_width + 2 - std::min(label_width, width), ' ');
    // A label that holds a whole message leaves no room beside it.
    const size_t first_line = count_characters(effects.substr(0, effects.find('\n')));
    if (!effects.empty() && width > label_width && margin.size() + width + 2 + first_line > line_width)
      gap = "\n" + std::string(indent, ' ');
    out << palette.dim(fmt::format("{:>{}}", position, number_width)) << "  " << palette.bold(label) << gap
        << (step.fault ? palette.as(Result::Violated, effects) : effects) << '\n';
    if (trace.loop == position && position < trace.length)
      out << margin << palette.as(Result::Vacuous, "── the loop starts here ──") << '\n';
  };
  for_each_in_excerpt(trace, most_steps, write_step);
  if (!trace.loop) return;
  const std::string ending = trace.loop == trace.length
                                 ? "── stays here for ever ──"
                                 : fmt::format("── back in state {}, and round again for ever ──", *trace.loop);
  out << margin << palette.as(Result::Vacuous, ending) << '\n';
}

}  // namespace vervet
