// Suites for people: in a terminal, and as a Markdown checklist.
#include <fmt/core.h>

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "report/requirements.hpp"
#include "report/suite.hpp"
#include "report/text.hpp"
#include "support/text.hpp"
#include "testgen/declared_goals.hpp"

namespace vervet {
namespace {

std::string_view goal_noun(const SuiteReport& report) {
  if (report.cover == testgen::Cover::Actions && testgen::has_vertices(report.system.signature())) return "edge";
  if (report.conditions.strength > 2U) return "argument combination";
  constexpr std::array nouns{"state",       "transition", "action", "pair",   "argument pair", "vertex",
                             "requirement", "scenario",   "branch", "mutant", "refusal"};
  return nouns[static_cast<size_t>(report.cover)];
}

/// A fence longer than any run of backticks inside keeps the text from being read as Markdown.
std::string code_span(const std::string& text) {
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += '`';
  const char* padding = fence.size() > 1 ? " " : "";
  return fence + padding + printable(text) + padding + fence;
}

std::string walk_heading(const SuiteReport& report, size_t index, const ShownTrace& walk) {
  return fmt::format("{} of {}: {}", with_commas(index + 1), with_commas(report.suite.walks.size()),
                     counted(walk.length, "step"));
}

/// Calls `write` with a heading, a goal and the reason, for what is not covered.
template <class Write>
void list_gaps(const SuiteReport& report, const Write& write) {
  constexpr size_t most_missed = 50;
  for (const testgen::UnreachedGoal& goal : report.unreached) {
    const bool is_counted = !goal.is_excused && testgen::has_declared_goals(report.cover);
    if (!is_counted) write(goal.is_excused ? "excused" : "not covered", goal.name, goal.reason);
  }
  const size_t shown = std::min(most_missed, report.missed.size());
  for (const NamedGoal& goal : std::span(report.missed).first(shown)) write("not covered", goal.name, goal.reason);
  if (const uint64_t more = report.goals - report.covered - shown; more > 0) {
    write("not covered", fmt::format("{} more", with_commas(more)), "--format json names them all");
  }
}

}  // namespace

std::vector<std::string> summary_lines(const SuiteReport& report) {
  const testgen::Suite& suite = report.suite;
  const std::string_view noun = goal_noun(report);
  std::vector<std::string> lines;
  if (report.goals == 0 && !report.cut_short) {
    lines = {fmt::format("the model has no {} to cover", noun)};
  } else {
    const std::string than = suite.cost == suite.lower_bound ? "" : " than " + with_commas(suite.lower_bound);
    lines = {fmt::format("{} of {} covered by {}, {} in all", with_commas(report.covered),
                         counted(report.goals, noun,
                                 noun == "vertex"   ? "vertices"
                                 : noun == "branch" ? "branches"
                                                    : ""),
                         counted(suite.walks.size(), "walk"), counted(suite.steps, "step")),
             fmt::format("cost {} at {} a restart; no suite costs less{}", with_commas(suite.cost),
                         with_commas(report.restart_cost), than)};
    // Nothing is known of the cheapest way to meet just those goals.
    if (suite.is_abridged) lines[1].erase(lines[1].find(';'));
  }
  if (std::string conditions = conditions_line(report.conditions); !conditions.empty())
    lines.push_back(std::move(conditions));
  if (!report.conditions.cuts.empty()) lines.push_back(cuts_line(report.conditions));
  lines.push_back(fmt::format("seed {}", report.seed));
  return lines;
}

void write_summary(std::ostream& out, const SuiteReport& report, Palette palette) {
  list_gaps(report, [&](std::string_view heading, const std::string& name, const std::string& reason) {
    out << palette.as(Result::Incomplete, heading) << "  " << printable(name) << ": " << printable(reason) << '\n';
  });
  if (report.cut_short) {
    out << palette.as(Result::Incomplete, "not explored") << "  " << printable(*report.cut_short) << '\n';
  }
  const auto needs_excuse = [](const testgen::UnreachedGoal& goal) { return goal.is_impossible && !goal.is_excused; };
  if (std::ranges::any_of(report.unreached, needs_excuse)) out << "  " << report.how_to_excuse << '\n';
  out << palette.as(report.result(), to_string(report.result())) << ": " << join(summary_lines(report), "\n") << '\n';
}

void write_text(std::ostream& out, const SuiteReport& report, Palette palette) {
  report.for_each_folded_walk(out, [&](size_t index, const ShownTrace& walk) {
    out << palette.bold("walk " + walk_heading(report, index, walk)) << '\n';
    write_trace(out, walk, palette, SIZE_MAX);
    out << '\n';
  });
  write_summary(out, report, palette);
}

void write_checklist(std::ostream& out, const SuiteReport& report) {
  std::vector<std::string> summary = summary_lines(report);
  const std::string conditions = conditions_line(report.conditions);
  std::ranges::replace(summary, conditions, code_span(conditions));
  out << "# Checklist for " << code_span(report.title) << "\n\n**" << to_string(report.result())
      << "**: " << join(summary, "; ") << ".\n\n";
  list_gaps(report, [&](std::string_view heading, const std::string& name, const std::string& reason) {
    out << "- " << heading << ": " << code_span(name) << ", " << code_span(reason) << '\n';
  });
  if (report.cut_short) out << "- not explored: " << code_span(*report.cut_short) << '\n';
  if (report.result() == Result::Incomplete || !report.unreached.empty()) out << '\n';
  if (!report.requirements.empty()) out << "| requirement | covered by | checked by |\n|---|---|---|\n";
  for (const testgen::TracedRequirement& requirement : report.requirements) {
    const auto cell = [](const std::string& text) { return boost::replace_all_copy(code_span(text), "|", "\\|"); };
    std::vector<std::string> properties(requirement.properties.size());
    std::ranges::transform(requirement.properties, properties.begin(), cell);
    out << "| " << cell(requirement.name) << " | " << place_of(requirement) << " | "
        << (properties.empty() ? "no property" : join(properties)) << " |\n";
  }
  if (!report.requirements.empty()) out << '\n';
  out << "Take each step, and tick it if you see what it expects. Whatever it does not mention must stay as it was.\n";
  report.for_each_folded_walk(out, [&](size_t index, const ShownTrace& walk) {
    out << "\n## Walk " << walk_heading(report, index, walk) << "\n\n";
    std::optional<Value> before;
    for (size_t position = 0; position <= walk.length && out; ++position) {
      ShownStep step = walk.step(position);
      std::vector<std::string> effects = describe_effects(step, before);
      for (std::string& effect : effects) effect = effect == "(no change)" ? "no change" : code_span(effect);
      if (step.refused) effects = {"a refusal, and no change"};
      if (position > 0) {
        out << "- [ ] Step " << position << ": " << code_span(step.label());
      } else {
        out << "- [ ] Start afresh" << (step.label() == "start" ? "" : " with " + code_span(step.label()));
      }
      out << (effects.empty() ? "" : ". Expect ") << join(effects) << '\n';
      before = std::move(step.state);
    }
  });
}

}  // namespace vervet
