#include "support.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <fstream>

#include "frontend/vet/load.hpp"

namespace vervet::test_support {

TemporaryFile::TemporaryFile(std::string_view ending, std::string_view text) {
  static std::atomic<unsigned> made = 0;
  path_ = std::filesystem::temp_directory_path() / fmt::format("vervet-test-{}-{}{}", getpid(), made++, ending);
  std::ofstream(path_) << text;
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

std::shared_ptr<ir::Model> load_text(std::string_view text, std::string view) {
  const TemporaryFile file(".vet", text);
  return vet::load({.paths = {file.path()}, .view = std::move(view), .evaluator = codegen::evaluate});
}

std::unique_ptr<codegen::CompiledModel> compile_text(std::string_view text, codegen::Optimise optimise) {
  return codegen::compile(load_text(text), optimise);
}

std::unique_ptr<codegen::CompiledModel> compile_file(std::string_view path) {
  return codegen::compile(
      vet::load({.paths = {fmt::format("{}/{}", VERVET_SOURCE_DIR, path)}, .evaluator = codegen::evaluate}));
}

}  // namespace vervet::test_support
