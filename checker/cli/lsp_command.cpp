#include <fmt/core.h>

#include <iostream>

#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "lsp/server.hpp"

namespace vervet::cli {
namespace {

int run_lsp(const Arguments& arguments) {
  if (!arguments.files.empty()) throw InputError(fmt::format("lsp takes no file, and found '{}'", arguments.files[0]));
  // A tied stream would flush the output while another thread writes a message to it.
  std::cin.tie(nullptr);
  std::cerr.tie(nullptr);
  return lsp::serve(std::cin, std::cout, VERVET_VERSION,
                    [&](const codegen::CompiledModel& system, CheckOptions options) {
                      return check_model(system, std::move(options), arguments);
                    });
}

}  // namespace

Command lsp_command() {
  return {"lsp",
          "[OPTIONS]",
          "serve an editor, with the Language Server Protocol on standard input and output",
          {"vervet lsp"},
          {{"stdio", flag(&Arguments::uses_stdio), "change nothing; some editors pass this to every server"}},
          run_lsp};
}

}  // namespace vervet::cli
