#include "stepper/stepper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <set>
#include <stdexcept>
#include <tuple>

#include "ir/generated_types.hpp"
#include "report/text.hpp"
#include "stepper/nearest_state.hpp"
#include "support/file_guard.hpp"
#include "support/text.hpp"
#include "system/expansion.hpp"
#include "system/json.hpp"

namespace vervet::stepper {
namespace {

constexpr size_t most_lines = 200;
constexpr uint64_t largest_count = 1'000'000;
constexpr std::string_view help = R"(steps          list the enabled steps
NUMBER, NAME   take a step; 'take NAME' if it is named like a command
print [EXPR]   evaluate expressions, or show the state
back [N]       undo steps
random [N]     take random steps
until EXPR     go to the nearest state where this is true
trace          show the run
load FILE [N]  replace the run with a trace in a JSON file
save FILE      write the run as a JSON trace
scenario FILE  write the run as a scenario
quit           leave
)";

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

uint64_t count_from(const std::string& text) {
  const uint64_t count = text.empty() ? 1 : parse_whole_number(text).value_or(0);
  if (count == 0 || count > largest_count) throw InputError("the count must be a number from 1 to 1000000");
  return count;
}

std::string_view no_step_line(const ModelSignature& signature) {
  return signature.assumptions.empty() ? "no step is enabled\n" : "no step is enabled within the model's assumptions\n";
}

/// A symmetric value has no literal, so a scenario takes it from a list of them all. This adds the list's declaration.
void name_symmetric_values(Value& value, std::set<std::string>& lists) {
  for (Value& item : value.items) name_symmetric_values(item, lists);
  if (value.kind != Value::Kind::Symmetric) return;
  const SymmetricType& type = *value.symmetric_type;
  std::string list = "each_" + type.name;
  std::ranges::replace(list, '.', '_');
  lists.insert(
      fmt::format("  let {0}: list[{1}] of {2} = [one_of_them for one_of_them in {2}]\n", list, type.size, type.name));
  value = Value::name(fmt::format("{}[{}]", list, value.number));
}

Value values_in(const Word* state, const Projection& projection, Budget& budget) {
  std::vector<Word> image(projection.words() + 1);
  const std::optional<Fault> fault = projection.project(state, image.data(), &budget.stop_flag());
  budget.throw_if_stopped();
  if (fault) throw InputError("the expression is an error: " + fault->message);
  return projection.show(image.data());
}

}  // namespace

Stepper::Stepper(Setup setup, std::ostream& out)
    : setup_(std::move(setup)),
      out_(out),
      system_(setup_.load("")),
      zeros_(system_->signature().words() + 1),
      random_(setup_.seed) {
  Budget budget(setup_.limits);
  const std::vector<StepId> starts = enabled(budget);
  if (starts.empty()) throw InputError("the model has no initial state");
  if (starts.size() == 1)
    extend(starts, budget);
  else
    list(budget);
}

bool Stepper::execute(const std::string& line) {
  const std::string text = boost::trim_copy(boost::erase_first_copy(line, "\xEF\xBB\xBF"));
  if (text.empty() || text.starts_with("//")) return true;
  const std::string command = text.substr(0, text.find_first_of(" \t"));
  const std::string rest = boost::trim_copy(text.substr(command.size()));
  const auto operand = [&](std::string_view what) -> const std::string& {
    if (rest.empty()) throw InputError(fmt::format("'{}' needs {}", command, what));
    return rest;
  };
  Budget budget(setup_.limits);
  if (text == "quit") return false;
  if (text == "help")
    out_ << help;
  else if (text == "steps")
    list(budget);
  else if (text == "trace")
    show(0);
  else if (command == "print")
    print(rest, budget);
  else if (command == "back")
    back(count_from(rest), budget);
  else if (command == "random")
    take_random(count_from(rest), budget);
  else if (command == "until")
    run_until(operand("a condition"), budget);
  else if (command == "load")
    load_trace(operand("a file"), budget);
  else if (command == "save")
    save_trace(operand("a file"));
  else if (command == "scenario")
    save_scenario(operand("a file"));
  else
    take(command == "take" && !rest.empty() ? rest : text, budget);
  return true;
}

std::vector<std::string> Stepper::words() const {
  std::vector<std::string> all{"steps", "take", "print", "back",     "random", "until",
                               "trace", "load", "save",  "scenario", "help",   "quit"};
  for (const ActionInfo& action : system_->signature().actions) all.push_back(action.name);
  if (!run_ || has_failed()) return all;
  const Value variables = system_->show_state(state());
  if (variables.keys != nullptr) all.insert(all.end(), variables.keys->begin(), variables.keys->end());
  return all;
}

const Word* Stepper::state() const {
  if (has_failed()) throw InputError("the run has ended at an error", "type 'back'");
  return run_ ? run_->state(run_->length()) : zeros_.data();
}

const Word* Stepper::started_state() const {
  if (!run_) throw InputError("the run has not started", "type 'steps', and take one of the starts");
  return state();
}

std::vector<StepId> Stepper::enabled_in(const Word* from, bool is_start, Budget& budget, Successors& buffer) const {
  const ModelSignature& signature = system_->signature();
  std::vector<StepId> steps;
  buffer.stop = &budget.stop_flag();
  expand_all(*system_, {from, 1}, is_start ? signature.starts : signature.steps, buffer, [&] {
    for (uint32_t index = 0; index < buffer.count; ++index) steps.push_back(buffer.origins[index].step);
    for (const TransitionSource& fault : buffer.faults) steps.push_back(fault.step);
    return true;
  });
  std::ranges::sort(steps);
  return steps;
}

std::vector<StepId> Stepper::enabled(Budget& budget) const {
  Successors buffer(system_->signature(), max_batch);
  return enabled_in(state(), !run_, budget, buffer);
}

std::string Stepper::label(StepId step) const { return show_step(*system_, state(), step).label(); }

void Stepper::extend(const std::vector<StepId>& more, Budget& budget) {
  std::vector<StepId> steps;
  if (run_) steps.assign(run_->steps().begin(), run_->steps().end());
  const size_t first_new = steps.size();
  steps.insert(steps.end(), more.begin(), more.end());
  run_ = Trace::replay(*system_, steps, &budget.stop_flag());
  show(first_new);
}

void Stepper::show(size_t from) const {
  if (!run_) return;
  const ShownTrace trace = show_trace(*system_, *run_);
  if (from == 0) {
    write_trace(out_, trace, {}, most_lines);
    return;
  }
  if (trace.length + 1 - from > most_lines) {
    out_ << "      … " << counted(trace.length + 1 - from - most_lines, "step") << '\n';
    from = trace.length + 1 - most_lines;
  }
  for (size_t position = from; position <= trace.length; ++position) {
    const ShownStep step = trace.step(position);
    const std::string effects = join(describe_effects(step, trace.step(position - 1).state));
    out_ << printable(fmt::format("{:>4}  {:<9}  {}", position, step.label(), effects)) << '\n';
  }
}

void Stepper::list(Budget& budget) const {
  const std::vector<StepId> steps = enabled(budget);
  if (steps.empty()) out_ << no_step_line(system_->signature());
  for (size_t index = 0; index < std::min(steps.size(), most_lines); ++index) {
    std::string text = label(steps[index]);
    if (system_->signature().action_of(steps[index]).outcomes > 1) {
      for (const auto& [name, value] : system_->choices(state(), steps[index]))
        text += fmt::format("  {} = {}", name, to_string(value));
    }
    out_ << fmt::format("  [{}] {}\n", index + 1, printable(text));
  }
  if (steps.size() > most_lines) out_ << "  … " << counted(steps.size(), "step") << " in all\n";
}

void Stepper::take(const std::string& name, Budget& budget) {
  std::vector<StepId> steps = enabled(budget);
  if (const std::optional<uint64_t> number = parse_whole_number(name)) {
    if (*number == 0 || *number > steps.size())
      throw InputError("no enabled step has the number " + name, "type 'steps'");
    extend({steps[*number - 1]}, budget);
    return;
  }
  const std::string wanted = without_spaces(name);
  std::erase_if(steps, [&](StepId step) {
    budget.throw_if_stopped();
    return system_->signature().action_of(step).name != name && without_spaces(label(step)) != wanted;
  });
  if (steps.empty())
    throw InputError(fmt::format("'{}' is neither a command nor an enabled step", name), "type 'steps' or 'help'");
  if (steps.size() > 1)
    throw InputError(fmt::format("'{}' fits {}", name, counted(steps.size(), "step")),
                     "type 'steps', and take one by its number");
  extend(steps, budget);
}

/// An expression can change what a front end stores, such as how far a clock counts. States would then be misread.
std::unique_ptr<codegen::CompiledModel> Stepper::load_with(const std::string& expressions) const {
  const Word* current = started_state();
  std::unique_ptr<codegen::CompiledModel> other;
  try {
    other = setup_.load(expressions);
  } catch (const InputError& error) {
    std::vector<Diagnostic> diagnostics = error.diagnostics();
    for (Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.where.file == "--view") diagnostic.where.file = "expression";
    }
    throw InputError(std::move(diagnostics));
  }
  const auto layout = [](const ModelSignature& signature) {
    return std::tuple(signature.state_bits, signature.steps.end, signature.actions.back().traits.duration);
  };
  if (layout(other->signature()) != layout(system_->signature()) ||
      other->show_state(current) != system_->show_state(current))
    throw InputError("the expression needs values that this run has not kept, or the model's file has changed");
  if (other->model().view.empty()) throw InputError("an expression is expected");
  return other;
}

void Stepper::print(const std::string& expressions, Budget& budget) const {
  const auto other = expressions.empty() ? nullptr : load_with(expressions);
  const auto projection = other ? other->projection(other->model().view) : nullptr;
  const Value values = projection ? values_in(state(), *projection, budget) : system_->show_state(started_state());
  write_notes(out_, list_fields(values));
}

void Stepper::back(uint64_t count, Budget& budget) {
  const size_t taken = run_ ? run_->length() + 1 : 0;
  if (count > taken) throw InputError("the run has only " + counted(taken, "step") + ", with its start");
  if (!run_ || count == taken) {
    run_.reset();
    list(budget);
    return;
  }
  run_ = Trace::replay(*system_, run_->steps().first(taken - count), &budget.stop_flag());
  out_ << fmt::format("back in state {}\n", taken - count - 1);
}

void Stepper::take_random(uint64_t count, Budget& budget) {
  Successors buffer(system_->signature(), max_batch);
  std::vector<Word> current(state(), state() + buffer.words);
  std::vector<StepId> taken;
  while (taken.size() < count) {
    const std::vector<StepId> steps = enabled_in(current.data(), !run_ && taken.empty(), budget, buffer);
    if (steps.empty()) break;
    taken.push_back(steps[random_.below(steps.size())]);
    Range one{number_of(taken.back()), number_of(taken.back()) + 1};
    system_->expand({current.data(), 1}, one, buffer);
    budget.throw_if_stopped();
    if (buffer.count == 0) break;
    std::copy_n(buffer.state(0), buffer.words, current.begin());
  }
  extend(taken, budget);
  if (taken.size() < count && !has_failed()) out_ << no_step_line(system_->signature());
}

void Stepper::run_until(const std::string& condition, Budget& budget) {
  const auto other = load_with(condition);
  const auto projection = other->projection(other->model().view);
  const auto is_true = [&](const Word* candidate) {
    const Value values = values_in(candidate, *projection, budget);
    if (values.items.size() != 1 || values.items[0].kind != Value::Kind::Bool)
      throw InputError("'until' needs one condition that is true or false");
    return values.items[0].number != 0;
  };
  if (is_true(state()))
    out_ << "that is true already\n";
  else
    extend(steps_to_nearest(*system_, state(), is_true, budget), budget);
}

void Stepper::load_trace(const std::string& operands, Budget& budget) {
  const size_t space = operands.rfind(' ');
  const auto given = space == std::string::npos ? std::nullopt : parse_whole_number(operands.substr(space + 1));
  const std::string path = given ? boost::trim_copy(operands.substr(0, space)) : operands;
  const uint64_t number = given.value_or(1);
  ConcreteValues concrete(setup_.seed, ir::generated_types(system_->model()));
  const auto saved = testing::process::read_saved_runs(path, *system_, concrete, setup_.origin, budget);
  if (number == 0 || number > saved.runs.size())
    throw InputError("the file has " + counted(saved.runs.size(), "trace"), "they are counted from 1");
  std::vector<StepId> steps;
  for (const Request& request : saved.runs[number - 1]) {
    if (request.has_step())
      steps.push_back(request.step);
    else if (request.kind == Request::Kind::Undo || request.kind == Request::Kind::Redo)
      throw InputError("the trace has an undo or a redo, which is no step of the model");
  }
  try {
    run_ = Trace::replay(*system_, steps, &budget.stop_flag());
  } catch (const std::logic_error&) {
    throw InputError("the trace has a step that the model does not enable", "replay it with 'vervet test --replay'");
  }
  write_notes(out_, saved.warnings);
  if (saved.runs.size() > 1) out_ << fmt::format("trace {} of {}:\n", number, saved.runs.size());
  show(0);
}

/// The file guard lets a file be claimed only once, and a run may be saved many times.
const OutputFile& Stepper::output(const std::string& path) {
  const OutputFile& file = outputs_.try_emplace(path, path).first->second;
  file.refuse_input();
  return file;
}

void Stepper::save_trace(const std::string& path) {
  if (!run_) throw InputError("the run has not started");
  const ShownTrace trace = show_folded(*system_, *run_);
  output(path).write([&](std::ostream& file) {
    JsonWriter writer(file);
    write_json(writer, trace);
  });
}

void Stepper::save_scenario(const std::string& path) {
  if (!run_ || has_failed()) throw InputError("a scenario needs a run that has started, and has met no error");
  if (!system_->model().dialect.has_scenarios) throw InputError("only a .vet model has scenarios", "use 'save'");
  const ShownTrace trace = show_folded(*system_, *run_);
  const auto model = resolved_path(setup_.origin.file).lexically_relative(resolved_path(path).parent_path());
  std::vector<std::string> settings;
  settings.reserve(setup_.origin.defines.size());
  for (const auto& [name, value] : setup_.origin.defines) settings.push_back(fmt::format("{} = {}", name, value));
  std::string text = fmt::format("import {}{}{}\n\nscenario saved_run {{\n", to_string(Value::string(model.string())),
                                 settings.empty() ? "" : " with ", join(settings));
  std::set<std::string> lists;
  std::string steps;
  for (size_t position = 1; position <= trace.length; ++position) {
    ShownStep step = trace.step(position);
    for (auto& [name, argument] : step.arguments) name_symmetric_values(argument, lists);
    steps += "  " + step.label() + "\n";
  }
  for (const std::string& list : lists) text += list;
  output(path).write([&](std::ostream& file) { file << text << steps << "}\n"; });
}

}  // namespace vervet::stepper
