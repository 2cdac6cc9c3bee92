// libFuzzer's way into every reader that we wrote. VERVET_FUZZ names the reader, which is also the ending of its seeds.
// Bad input may be refused, and nothing else may happen: what is accepted must also compile, and the formatter must
// keep its promises. Input that could name some other file of this machine is passed over.
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "../unit/format_check.hpp"
#include "codegen/compiled_model.hpp"
#include "frontend/front_end.hpp"
#include "ir/generated_types.hpp"
#include "lsp/server.hpp"
#include "stepper/stepper.hpp"
#include "testing/conformance/conformance.hpp"
#include "testing/conformance/hidden_steps.hpp"
#include "testing/model_file/kept_suite.hpp"
#include "testing/process/trace_reader.hpp"

using namespace vervet;

namespace {

constexpr const char* queue_path = VERVET_SOURCE_DIR "/models/queue.vet";
constexpr const char* post_path = VERVET_SOURCE_DIR "/tests/fuzz/post.vet";

/// The fuzzer's text, and a file that holds it.
struct Input {
  std::string text;
  std::string path;
};

/// A constant may loop for as long as it likes, which the fuzzer would take for a hang.
std::vector<Word> decline(const ir::Function& constant) { throw InputError(constant.span, "not evaluated"); }

std::unique_ptr<codegen::CompiledModel> compile(ir::LoadOptions options) {
  options.evaluator = decline;
  return codegen::compile(frontend::load(options));
}

const codegen::CompiledModel& queue_model() {
  static const auto system = compile({.paths = {queue_path}});
  return *system;
}

void read_model(const Input& input) { compile({.paths = {input.path}}); }

void read_and_format_model(const Input& input) {
  const std::string failure = test_support::check_formatting(input.path, input.text).failure;
  if (!failure.empty()) throw std::logic_error(failure);
  read_model(input);
}

void read_trace(const Input& input) {
  ConcreteValues concrete(1, ir::generated_types(queue_model().model()));
  Budget budget;
  testing::process::read_saved_runs(input.path, queue_model(), concrete, {}, budget);
}

void read_kept_suite(const Input& input) {
  ConcreteValues concrete(1, ir::generated_types(queue_model().model()));
  Budget budget;
  testing::process::common_wait(input.path, {});
  model_file::Settings settings;
  settings.keep = input.path;
  testgen::Options cover{.cover = testgen::Cover::Refusals};
  model_file::keep_walks(settings, queue_model(), true, cover, concrete, budget, [](const Diagnostic&) {});
}

void read_log(const Input& input) {
  static const auto system = compile({.paths = {post_path}});
  testing::ConformanceOptions options{.path = input.path};
  if (boost::contains(input.text, "\"user\"")) options.by = "user";
  Budget budget;
  testing::check_log(*system, options, budget);
}

void read_hidden_pattern(const Input& input) {
  testing::hidden_steps(*compile({.paths = {post_path}, .hidden = {input.text}}));
}

void read_stepper_commands(const Input& input) {
  std::ostringstream out;
  const auto load = [](const std::string& view) { return compile({.paths = {post_path}, .view = view}); };
  stepper::Stepper session({.load = load, .origin = {post_path}, .limits = {.timeout_seconds = 1}}, out);
  std::istringstream lines(input.text);
  for (std::string line; std::getline(lines, line);) {
    try {
      if (!session.execute(line)) return;
    } catch (const InputError& error) {
      if (error.diagnostics().empty()) throw;
    } catch (const Stopped&) {
      return;
    }
  }
}

/// A line that starts with a brace gets its header, so that most messages are read. Any other line is sent as it is.
/// The word DOCUMENT stands for the key and value that name the one document.
void read_editor_messages(const Input& input) {
  std::istringstream lines(boost::replace_all_copy(input.text, "DOCUMENT", R"("uri": "file://)" + input.path + '"'));
  std::stringstream messages;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('{'))
      messages << "Content-Length: " << line.size() << "\r\n\r\n" << line;
    else
      messages << line << '\n';
  }
  std::ostringstream out;
  lsp::serve(messages, out, "",
             [](const codegen::CompiledModel& system, const CheckOptions& options) { return check(system, options); });
}

struct Reader {
  void (*read)(const Input&);
  /// With one of these words, the input could read or write another file. A byte-order mark, which the stepper drops,
  /// or an escape in JSON might hide such a word.
  std::vector<std::string_view> avoided;
};

const Reader& reader_for(const std::string& kind) {
  static const std::map<std::string, Reader> readers{
      {"vet", {read_and_format_model, {"import"}}},
      {"m", {read_model}},
      {"json", {read_model}},
      {"graphml", {read_model}},
      {"trace", {read_trace}},
      {"suite", {read_kept_suite}},
      {"jsonl", {read_log}},
      {"hidden", {read_hidden_pattern}},
      {"step", {read_stepper_commands, {"load", "save", "scenario", "\xEF\xBB\xBF"}}},
      {"lsp", {read_editor_messages, {"import", "uri", "\\u00"}}}};
  return readers.at(kind);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const char* wanted = std::getenv("VERVET_FUZZ");
  const std::string kind = wanted != nullptr ? wanted : "vet";
  const Reader& reader = reader_for(kind);
  // The language server reads the models beside a document, so the file has a folder of its own.
  const auto folder = std::filesystem::temp_directory_path() / ("vervet-fuzz-" + std::to_string(getpid()));
  const Input input{{reinterpret_cast<const char*>(data), size}, folder / ("input." + kind)};
  if (std::ranges::any_of(reader.avoided, [&](std::string_view word) { return boost::icontains(input.text, word); }))
    return -1;
  std::filesystem::create_directory(folder);
  std::ofstream(input.path, std::ios::binary) << input.text;
  try {
    reader.read(input);
  } catch (const InputError& error) {
    if (error.diagnostics().empty()) std::abort();
  }
  std::filesystem::remove(input.path);
  std::filesystem::remove(folder);
  return 0;
}
