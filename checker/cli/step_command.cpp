#include <editline/readline.h>

#include <cstdlib>
#include <cstring>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "frontend/front_end.hpp"
#include "stepper/stepper.hpp"

namespace vervet::cli {
namespace {

/// The line editor's callback takes no context, so the words must be static.
std::vector<std::string>& completion_words() {
  static std::vector<std::string> words;
  return words;
}

char* nth_completion(const char* prefix, int skipped) {
  for (const std::string& word : completion_words()) {
    if (word.starts_with(prefix) && skipped-- == 0) return strdup(word.c_str());
  }
  return nullptr;
}

bool read_edited_line(const stepper::Stepper& session, std::string& line) {
  completion_words() = session.words();
  rl_completion_entry_function = nth_completion;
  const std::unique_ptr<char, void (*)(void*)> typed(readline("step> "), std::free);
  // The editor gives up its line at Ctrl-C, just as at the end of the input.
  if (forget_ctrl_c() && !typed) {
    std::cout << "^C\n";
    line.clear();
    return true;
  }
  if (!typed) return false;
  line = typed.get();
  if (!line.empty()) add_history(line.c_str());
  return true;
}

int run_step(const Arguments& arguments) {
  if (arguments.files.size() != 1) throw InputError("step takes one model", "give " + frontend::any_model_file());
  constexpr double default_timeout = 30;
  Limits limits = limits_from(arguments);
  limits.timeout_seconds = arguments.timeout.value_or(default_timeout);
  limits.timeout_start.reset();
  limits.on_progress = nullptr;
  const auto load = [&](const std::string& view) {
    ir::LoadOptions request = request_for(arguments.files, arguments);
    request.view = view;
    request.evaluator = codegen::evaluator_within(limits);
    request.warns_of_dead_code = false;
    return codegen::compile_within(load_model(request), limits);
  };
  const uint64_t seed = arguments.seed ? *arguments.seed : fresh_seed();
  stepper::Stepper session({load, {arguments.files[0], arguments.defines}, limits, seed}, std::cout);
  const bool is_interactive = is_terminal(stdin);
  if (is_interactive) std::cout << "type 'help' for the commands\n";
  bool goes_on = true;
  for (std::string line; goes_on;) {
    flush_standard_output();
    goes_on = is_interactive ? read_edited_line(session, line) : static_cast<bool>(std::getline(std::cin, line));
    throw_if_set(limits.interrupt);
    if (!goes_on) break;
    const int code = report_failures([&] {
      goes_on = session.execute(line);
      return 0;
    });
    if (code != 0 && !is_interactive) return code;
    if (is_interactive) forget_ctrl_c();
    throw_if_set(limits.interrupt);
  }
  return 0;
}

}  // namespace

Command step_command() {
  return {"step",
          "FILE",
          "play a model, one step at a time",
          {"vervet step models/jugs.vet"},
          joined({{{"seed", number(&Arguments::seed, 0), "the seed of the random steps (default: random)"}},
                  limit_options(),
                  model_options()}),
          run_step};
}

}  // namespace vervet::cli
