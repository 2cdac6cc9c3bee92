#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <system_error>
#include <utility>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

/// Returns EX_SOFTWARE of sysexits.h, so that a script does not take a bug for a limit.
int report_bug(const std::string& what) {
  constexpr int internal_error = 70;
  print_errors(InputError("internal error: " + what, "this is a bug in vervet; please report it"));
  return internal_error;
}

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "vervet checks a state machine in every state, and turns it into tests.\n\nusage: vervet COMMAND …\n\n";
  for (const Command& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  text += "\nexamples:\n";
  for (const Command& command : commands) text += fmt::format("  {}\n", command.examples.at(0));
  return text +
         "\nexit codes: 0 holds, 1 violated, 2 bad usage or input, 3 incomplete, 4 vacuous, 70 internal error\n"
         "'vervet COMMAND --help' lists a command's options.\n";
}

std::string help_for(const Command& command) {
  return fmt::format("usage: vervet {} {}\n\n{}\n\n{}\nexamples:\n  {}\n", command.name, command.operands,
                     command.summary, describe(command.options), join(command.examples, "\n  "));
}

int print(const std::string& text) {
  std::cout << text;
  flush_standard_output();
  return 0;
}

int dispatch(std::vector<std::string> words) {
  std::vector<Command> commands{check_command(),  simulate_command(), step_command(),  walk_command(),
                                test_command(),   conform_command(),  seeds_command(), graph_command(),
                                mutate_command(), diff_command(),     fmt_command(),   lsp_command()};
  if (words.empty()) {
    std::cerr << overview(commands);
    return bad_usage;
  }
  if (words[0] == "--version") return print("vervet " VERVET_VERSION "\n");
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    if (words.size() == 1) return print(overview(commands));
    words = {words[1], "--help"};
  }
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end()) {
    std::vector<std::string> names{"--help", "--version"};
    for (const Command& known : commands) names.push_back(known.name);
    std::error_code unreadable;
    const std::string guess = std::filesystem::is_regular_file(words[0], unreadable)
                                  ? fmt::format("did you mean 'vervet check {}'?", words[0])
                                  : suggest(words[0], names);
    throw InputError(fmt::format("unknown command '{}'", words[0]),
                     guess.empty() ? "'vervet --help' lists the commands" : guess);
  }
  command->options.push_back({"help,h", flag(&Arguments::help), "show this text"});
  Arguments arguments = parse_arguments(command->options, std::span(words).subspan(1));
  if (arguments.help) return print(help_for(*command));
  // Where no program is to be run, `--` only ends the options.
  if (command->operands.find(" -- ") == std::string::npos) {
    std::ranges::move(std::exchange(arguments.command, {}), std::back_inserter(arguments.files));
  }
  return command->run(arguments);
}

}  // namespace

int report_failures(const std::function<int()>& work) {
  try {
    return work();
  } catch (const InputError& error) {
    print_errors(error);
    return bad_usage;
  } catch (const Stopped&) {
    print_errors(InputError("stopped before there was a result"));
  } catch (const std::bad_alloc&) {
    print_errors(InputError("out of memory"));
  } catch (const std::system_error& error) {
    // The system refused something, such as another pipe.
    print_errors(InputError(error.what()));
    return bad_usage;
  } catch (const std::exception& error) {
    return report_bug(error.what());
  } catch (...) {
    return report_bug("an unknown exception");
  }
  return exit_code(Result::Incomplete);
}

int run(const std::vector<std::string>& words) {
  // An exception that nothing can catch, such as one that leaves a thread, ends up here.
  std::set_terminate([] {
    std::_Exit(report_failures([] {
      if (const std::exception_ptr error = std::current_exception()) std::rethrow_exception(error);
      return report_bug("the program cannot go on");
    }));
  });
  return report_failures([&] { return dispatch(words); });
}

}  // namespace vervet::cli
