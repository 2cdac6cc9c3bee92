// Plays a model by typed commands. It keeps only the current run, so the model may have any number of states.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <ostream>

#include "codegen/compiled_model.hpp"
#include "support/platform/output_file.hpp"
#include "support/random.hpp"
#include "system/trace.hpp"
#include "testing/process/trace_reader.hpp"

namespace vervet::stepper {

struct Setup {
  /// Loads the model with these expressions as its view.
  std::function<std::unique_ptr<codegen::CompiledModel>(const std::string& view)> load;
  testing::process::ModelOrigin origin;
  /// These apply to each command afresh.
  Limits limits;
  uint64_t seed = 0;
};

class Stepper {
 public:
  /// Takes the start at once if the model has only one.
  Stepper(Setup setup, std::ostream& out);

  /// Returns false for `quit`. Throws InputError if the command fails, and Stopped at a limit.
  bool execute(const std::string& line);
  /// The commands, actions and variables.
  std::vector<std::string> words() const;

 private:
  const Word* state() const;
  const Word* started_state() const;
  bool has_failed() const { return run_ && run_->fault(); }
  std::vector<StepId> enabled_in(const Word* from, bool is_start, Budget& budget, Successors& buffer) const;
  std::vector<StepId> enabled(Budget& budget) const;
  std::string label(StepId step) const;
  void extend(const std::vector<StepId>& more, Budget& budget);
  void show(size_t from) const;
  std::unique_ptr<codegen::CompiledModel> load_with(const std::string& expressions) const;
  const OutputFile& output(const std::string& path);

  void list(Budget& budget) const;
  void take(const std::string& name, Budget& budget);
  void print(const std::string& expressions, Budget& budget) const;
  void back(uint64_t count, Budget& budget);
  void take_random(uint64_t count, Budget& budget);
  void run_until(const std::string& condition, Budget& budget);
  void load_trace(const std::string& operands, Budget& budget);
  void save_trace(const std::string& path);
  void save_scenario(const std::string& path);

  Setup setup_;
  std::ostream& out_;
  std::unique_ptr<codegen::CompiledModel> system_;
  std::vector<Word> zeros_;
  Random random_;
  /// This is empty until a start is taken.
  std::optional<Trace> run_;
  std::map<std::string, OutputFile> outputs_;
};

}  // namespace vervet::stepper
