#include "system/verdict.hpp"

#include <array>

namespace vervet {
namespace {

const Evidence* evidence_of(const Verdict& verdict) {
  if (const auto* holds = std::get_if<Holds>(&verdict)) return holds;
  return std::get_if<Violated>(&verdict);
}

}  // namespace

std::string_view to_string(Result result) {
  constexpr std::array names{"holds", "vacuous", "incomplete", "violated"};
  return names[static_cast<size_t>(result)];
}

int exit_code(Result result) {
  constexpr std::array codes{0, 4, 3, 1};
  return codes[static_cast<size_t>(result)];
}

Vacuous never_triggered(const Formula& trigger) { return {"its trigger never happens: " + trigger.text}; }

std::string note_on_lost_trace(const std::string& limit) {
  return "it was found, but its trace could not be rebuilt: " + limit;
}

const Trace* trace_of(const Verdict& verdict) {
  const Evidence* evidence = evidence_of(verdict);
  return evidence != nullptr && evidence->trace ? &*evidence->trace : nullptr;
}

std::vector<std::string> notes_of(const Verdict& verdict) {
  if (const auto* vacuous = std::get_if<Vacuous>(&verdict)) return {vacuous->why};
  if (const auto* incomplete = std::get_if<Incomplete>(&verdict)) return {incomplete->why};
  return evidence_of(verdict)->notes;
}

}  // namespace vervet
