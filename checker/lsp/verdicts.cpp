#include "lsp/verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "frontend/front_end.hpp"
#include "frontend/vet/load.hpp"
#include "lsp/positions.hpp"
#include "report/conditions.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet::lsp {
namespace {

constexpr size_t check_memory = size_t{512} << 20;
constexpr size_t most_steps_shown = 40;
constexpr double least_seconds_to_load = 1;
/// The protocol's tag for code that an editor shows faded.
constexpr int unnecessary_tag = 1;

std::string verdict_text(const PropertyResult& property) {
  const Result result = result_of(property.verdict);
  const Result expected = property.heading.expected;
  std::string text(to_string(result));
  if (expected != Result::Holds && result != Result::Incomplete)
    return text + (result == expected ? ", as expected" : fmt::format(", but expected to be {}", to_string(expected)));
  if (const auto* vacuous = std::get_if<Vacuous>(&property.verdict)) return text + ": " + vacuous->why;
  const Trace* trace = trace_of(property.verdict);
  if (trace == nullptr || trace->loop()) return text;
  return fmt::format("{} {} {}", text, result == Result::Holds ? "in" : "after", counted(trace->length(), "step"));
}

void add_failure(FindingsBuilder& builder, const System& system, const PropertyResult& property,
                 const std::string& verdict) {
  const Trace* trace = trace_of(property.verdict);
  Location where = property.heading.where;
  std::ostringstream message;
  message << property.heading.name << ": " << verdict << '\n';
  json::array steps;
  if (trace != nullptr) {
    const ShownTrace shown = show_trace(system, *trace);
    write_trace(message, shown, {}, most_steps_shown);
    for_each_in_excerpt(shown, most_steps_shown, [&](size_t position, const ShownStep& step, const auto& before) {
      if (step.fault && where.line == 0) where = step.fault->where;
      steps.push_back(builder.related(
          step.where, fmt::format("{}  {}  {}", position, step.label(), join(describe_effects(step, before)))));
    });
  }
  if (result_of(property.verdict) == Result::Violated) write_notes(message, notes_of(property.verdict));
  json::object& diagnostic = builder.add(range_of(builder.anchor_for(where)), boost::trim_right_copy(message.str()),
                                         property.outcome() == Result::Violated ? Severity::Error : Severity::Warning);
  if (!steps.empty()) diagnostic["relatedInformation"] = std::move(steps);
}

void add_dead_actions(FindingsBuilder& builder, const ModelSignature& signature, const CheckResult& result) {
  const auto is_dead = [&](const ActionInfo& action) {
    return std::ranges::count(result.never_enabled, action.name) > 0;
  };
  for (const ActionInfo& action : signature.actions) {
    if (signature.is_start(action) || !builder.is_here(action.where) || !is_dead(action)) continue;
    // Of a process, only one step is dead, so only its label is faded.
    const Span name = builder.anchor_for(action.where);
    const vet::Syntax* declaration = builder.declaration_at(name);
    const bool is_whole = declaration != nullptr && declaration->is(vet::Declaration::Action);
    builder
        .add(range_of(is_whole ? declaration->span : name), fmt::format("'{}' is never enabled", action.name),
             Severity::Hint)["tags"]
        .emplace_array()
        .push_back(unnecessary_tag);
  }
}

std::string summary_of(const CheckResult& result) {
  std::string text = fmt::format("{}: {}", to_string(result.result()), counted(result.states, "state"));
  if (result.cut_short) text += "; " + *result.cut_short;
  if (!result.cuts.empty()) text += "; " + cuts_line({.cuts = result.cuts});
  return text;
}

/// What is said of the model as a whole stands after its first line.
void add_summary(FindingsBuilder& builder, const SourceFile& file, std::string text) {
  const Span first_line{&file, 0, static_cast<uint32_t>(file.line(1).size())};
  builder.add_remark({&file, 0, 0}, first_line, std::move(text));
}

void add_verdicts(FindingsBuilder& builder, const System& system, const CheckResult& result) {
  for (const PropertyResult& property : result.properties) {
    const std::string verdict = verdict_text(property);
    if (property.outcome() == Result::Violated || property.outcome() == Result::Vacuous)
      add_failure(builder, system, property, verdict);
    if (!builder.is_here(property.heading.where) || property.heading.kind == PropertyKind::Action) continue;
    const Span name = builder.anchor_for(property.heading.where);
    if (const vet::Syntax* declaration = builder.declaration_at(name))
      builder.add_remark(name, declaration->span, verdict);
  }
  add_dead_actions(builder, system.signature(), result);
}

}  // namespace

Findings check_document(const Workspace& workspace, const Document& document, const ModelChecker& checker,
                        double seconds, const std::atomic<bool>& cancelled) {
  Limits limits{.max_memory = check_memory,
                .timeout_seconds = std::max(seconds, least_seconds_to_load),
                .timeout_start = std::chrono::steady_clock::now(),
                .interrupt = &cancelled};
  const SourceFile file(document.path, workspace.read(document.path, {}));
  ErrorLog syntax_errors;
  const vet::SyntaxTree tree = vet::parse_file(file, syntax_errors);
  FindingsBuilder builder(workspace, document, &tree);
  try {
    const std::shared_ptr<ir::Model> model =
        vet::load_from({.paths = {document.path}, .evaluator = codegen::evaluator_within(limits)}, workspace);
    for (const Diagnostic& warning : model->warnings) builder.add(warning, Severity::Warning);
    // A file that only holds declarations for others to import would be a deadlock.
    if (seconds == 0 || (model->actions.empty() && model->properties.empty())) return std::move(builder.findings);
    model->dialect = frontend::front_end_for(".vet").dialect;
    const std::unique_ptr<codegen::CompiledModel> system = codegen::compile_within(model, limits);
    limits.timeout_seconds = seconds;
    limits.timeout_start.reset();
    const CheckResult result = checker(*system, {.limits = limits});
    throw_if_set(&cancelled);
    for (const Diagnostic& warning : result.unreduced) builder.add(warning, Severity::Warning);
    add_summary(builder, file, summary_of(result));
    add_verdicts(builder, *system, result);
  } catch (const InputError& error) {
    for (const Diagnostic& diagnostic : error.diagnostics()) builder.add(diagnostic, Severity::Error);
  } catch (const Stopped&) {
    throw_if_set(&cancelled);
    add_summary(builder, file, "incomplete: the time limit was reached before the search began");
  }
  return std::move(builder.findings);
}

}  // namespace vervet::lsp
