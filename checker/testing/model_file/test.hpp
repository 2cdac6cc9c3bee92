// One test of something against a model file. `vervet test` runs it on a program, and the C++ library on an object.
#pragma once

#include "report/test_report.hpp"
#include "testing/model_file/machine.hpp"
#include "testing/process/process_under_test.hpp"

namespace vervet::model_file {

class Test {
 public:
  /// Loads the model, and a trace that is to be replayed. The settings must have a seed. Throws InputError.
  Test(const Settings& settings, const Limits& limits, const WarningHandler& warn);
  Test(const Test&) = delete;
  Test& operator=(const Test&) = delete;

  const codegen::CompiledModel& system() const { return machine_.exact(); }
  ConcreteValues& concrete() { return concrete_; }
  Budget& budget() { return budget_; }
  /// What the report says beside the result, except how to repeat the test.
  const TestContext& context() const { return context_; }
  /// How to talk to an adapter of this model, except how to reach it.
  testing::process::ProcessOptions adapter_options() const;

  /// Takes the steps of the monkey, the trace or the cover.
  TestResult run(SystemUnderTest& sut) const { return strategy_(sut); }

 private:
  void use_monkey();
  void use_trace(const std::string& path, const WarningHandler& warn);
  void use_cover(const WarningHandler& warn);

  Settings settings_;
  Shard shard_;
  testgen::CompiledMachine machine_;
  Budget budget_;
  ConcreteValues concrete_;
  TestContext context_;
  std::function<TestResult(SystemUnderTest&)> strategy_;
};

}  // namespace vervet::model_file
