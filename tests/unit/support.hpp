// Models for tests.
#pragma once

#include <filesystem>
#include <random>
#include <string>

#include "codegen/compiled_model.hpp"

namespace vervet::test_support {

/// A file that lasts as long as this does.
class TemporaryFile {
 public:
  TemporaryFile(std::string_view ending, std::string_view text);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  std::string path() const { return path_.string(); }

 private:
  std::filesystem::path path_;
};

/// From the text of a .vet file.
std::shared_ptr<ir::Model> load_text(std::string_view text, std::string view = {});
std::unique_ptr<codegen::CompiledModel> compile_text(std::string_view text,
                                                     codegen::Optimise optimise = codegen::Optimise::Never);
/// From a path in the source tree, such as "models/lock.vet".
std::unique_ptr<codegen::CompiledModel> compile_file(std::string_view path);

/// How many of `wanted` seeds to try. Under the sanitizers each takes ten times as long.
constexpr uint64_t affordable(uint64_t wanted) {
#ifdef NDEBUG
  return wanted;
#else
  return wanted / 5;
#endif
}

/// The same numbers with every standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}
  int below(int limit) { return static_cast<int>(engine_() % static_cast<uint64_t>(limit)); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool one_in(int chances) { return below(chances) == 0; }
  template <class Items>
  auto pick(const Items& items) {
    return items[static_cast<size_t>(below(static_cast<int>(std::size(items))))];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace vervet::test_support
