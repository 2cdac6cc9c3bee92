// libFuzzer's way into every reader that we wrote. VERVET_FUZZ names the file ending to try, or "trace".
// Bad input may be refused, and nothing else may happen: what is accepted must also compile, and the
// formatter must keep its promises.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "../unit/format_check.hpp"
#include "codegen/compiled_model.hpp"
#include "frontend/graphwalker/load.hpp"
#include "frontend/murphi/load.hpp"
#include "frontend/vet/load.hpp"
#include "ir/generated_types.hpp"
#include "testing/process/trace_reader.hpp"

using namespace vervet;

namespace {

/// A constant may loop for as long as it likes, which the fuzzer would take for a hang.
std::vector<Word> decline(const ir::Function& constant) { throw InputError(constant.span, "not evaluated"); }

void read_trace(const std::string& path) {
  static const auto system =
      codegen::compile(vet::load({.paths = {VERVET_SOURCE_DIR "/models/queue.vet"}, .evaluator = codegen::evaluate}));
  ConcreteValues concrete(1, ir::generated_types(system->model()));
  Budget budget;
  testing::process::read_saved_runs(path, *system, concrete, {}, budget);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const char* wanted = std::getenv("VERVET_FUZZ");
  const std::string kind = wanted != nullptr ? wanted : "vet";
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // An import would read some other file of this machine.
  if (kind == "vet" && text.find("import") != std::string_view::npos) return -1;
  const std::string path =
      std::filesystem::temp_directory_path() / ("vervet-fuzz-" + std::to_string(getpid()) + "." + kind);
  std::ofstream(path, std::ios::binary) << text;
  if (kind == "vet") {
    const std::string failure = test_support::check_formatting(path, std::string(text)).failure;
    if (!failure.empty()) throw std::logic_error(failure);
  }
  try {
    const ir::LoadOptions request{.paths = {path}, .evaluator = decline};
    if (kind == "trace") {
      read_trace(path);
    } else {
      codegen::compile(kind == "vet" ? vet::load(request)
                       : kind == "m" ? murphi::load(request)
                                     : graphwalker::load(request));
    }
  } catch (const InputError& error) {
    if (error.diagnostics().empty()) std::abort();
  }
  std::filesystem::remove(path);
  return 0;
}
