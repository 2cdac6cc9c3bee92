#include "frontend/front_end.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "frontend/graphwalker/load.hpp"
#include "frontend/murphi/load.hpp"
#include "frontend/vet/format/format.hpp"
#include "frontend/vet/load.hpp"
#include "ir/marks.hpp"
#include "support/text.hpp"

namespace vervet::frontend {
namespace {

const std::vector<FrontEnd>& front_ends() {
  constexpr std::string_view by_final = "if it may stop here, say so with 'final NAME: CONDITION'";
  constexpr std::string_view by_option = "if it may stop here, pass --deadlock off";
  static const std::vector<FrontEnd> table{{.name = "Vervet models",
                                            .endings = {".vet"},
                                            .load = vet::load,
                                            .dialect = {.how_to_allow_an_end = by_final, .has_scenarios = true},
                                            .is_found_in_folders = true,
                                            .has_patterns = true,
                                            .format = vet::formatted},
                                           {.name = "Murphi models",
                                            .endings = {".m"},
                                            .load = murphi::load,
                                            .dialect = {"=", "!", "--", by_option},
                                            .keywords = {"startstate"}},
                                           {.name = "GraphWalker drawings",
                                            .endings = {".json", ".graphml"},
                                            .load = graphwalker::load,
                                            .dialect = {"==", "!", "//", by_option},
                                            .joins_files = true,
                                            .keywords = {"\"targetVertexId\"", "\"startElementId\"", "<graphml"},
                                            .options = {"start-element", "bound"}}};
  return table;
}

const FrontEnd& front_end_for_all(const std::vector<std::string>& paths) {
  if (paths.empty()) throw InputError("no model is named", "give " + any_model_file());
  const FrontEnd& front_end = front_end_for(paths[0]);
  for (const std::string& path : std::span(paths).subspan(1)) {
    if (!front_end.joins_files) throw InputError(fmt::format("expected one model, and found {}", paths.size()));
    if (find_front_end(path) == &front_end) continue;
    const std::vector<std::string> endings(front_end.endings.begin(), front_end.endings.end());
    throw InputError(Location{path}, fmt::format("only {} files join into one model", in_words(endings)));
  }
  return front_end;
}

/// A name excuses each action and goal that has it. Throws InputError if there is none.
void excuse(ir::Model& model, const std::string& name) {
  std::vector<std::string> known;
  const auto is_meant = [&](const std::string& own) {
    known.push_back(own);
    return own == name;
  };
  for (ir::Action& action : model.actions) {
    action.is_excused |= is_meant(action.effect->name);
    for (const uint32_t index : model.goals.empty() ? std::vector<uint32_t>{} : marks_of(action).always)
      action.is_excused |= model.goals[index].kind == GoalKind::Edge && model.goals[index].plain_name == name;
  }
  for (CoverageGoal& goal : model.goals) goal.is_excused |= is_meant(goal.name) || is_meant(goal.plain_name);
  if (!name.empty() && std::ranges::count(known, name) > 0) return;
  throw InputError(fmt::format("--excuse {}: the model has no action or goal of that name", name),
                   suggest(name, known));
}

/// Throws InputError if no action has the name.
void hide(ir::Model& model, const std::string& name) {
  std::vector<std::string> known;
  for (const ir::Action& action : model.actions) {
    if (action.effect->name == name) model.hidden.push_back({known.size()});
    known.push_back(action.effect->name);
  }
  if (std::ranges::count(known, name) == 0)
    throw InputError(fmt::format("--hidden {}: the model has no action of that name", name), suggest(name, known));
}

}  // namespace

const FrontEnd* find_front_end(const std::string& path) {
  const auto is_its_ending = [&](std::string_view ending) { return boost::iends_with(path, ending); };
  for (const FrontEnd& front_end : front_ends()) {
    if (std::ranges::any_of(front_end.endings, is_its_ending)) return &front_end;
  }
  return nullptr;
}

const FrontEnd& front_end_for(const std::string& path) {
  const FrontEnd* found = find_front_end(path);
  return found != nullptr ? *found : front_ends()[0];
}

std::string any_model_file() {
  std::vector<std::string> endings;
  for (const FrontEnd& known : front_ends()) endings.insert(endings.end(), known.endings.begin(), known.endings.end());
  const std::string last = endings.back();
  endings.pop_back();
  return fmt::format("a {} or {} file", join(endings), last);
}

void require_option(std::string_view option, const std::vector<std::string>& paths) {
  std::vector<std::string> formats;
  for (const FrontEnd& front_end : front_ends()) {
    if (std::ranges::count(front_end.options, option) == 0) continue;
    if (std::ranges::count(paths, &front_end, find_front_end) > 0) return;
    formats.emplace_back(front_end.name);
  }
  throw InputError(fmt::format("--{} is for {}, and none is named", option, in_words(formats)));
}

std::unique_ptr<ir::Model> load(const ir::LoadOptions& options) {
  const FrontEnd& front_end = front_end_for_all(options.paths);
  std::unique_ptr<ir::Model> model = front_end.load(options);
  model->dialect = front_end.dialect;
  for (const std::string& name : options.excused) excuse(*model, name);
  for (const std::string& name : options.hidden) {
    if (!front_end.has_patterns) hide(*model, name);
  }
  return model;
}

}  // namespace vervet::frontend
