// A machine with its types erased: what the templates hand to the compiled library.
#pragma once

#include <vervet/condition.hpp>
#include <vervet/detail/kernel.hpp>

namespace vervet::api::detail {

struct ActionSpec {
  Name name;
  ParameterSpecs parameters;
  const Type* result = nullptr;
  /// Null until the action is given its effect.
  std::shared_ptr<const Kernel> kernel;
};

enum class Claim : uint8_t { Invariant, Step, Reachable, Ltl, Ctl, Final, Initially, Disabled };

struct PropertySpec {
  Name name;
  Claim claim;
  ParameterSpecs parameters;
  /// The claim for each argument list.
  std::vector<Condition> instances;
  /// The steps that a step property is about, or that are expected to be disabled.
  Steps on;
  bool expect_vacuous = false;
};

struct FairnessSpec {
  Steps steps;
  bool strong = false;
  bool for_each = false;
  std::source_location where;
};

struct Variable {
  std::string name;
  std::function<void(const void* state, Value& out)> show;
  bool shows_internals = false;
};

struct MachineSpec {
  MachineSpec();
  MachineSpec(const MachineSpec&);
  MachineSpec& operator=(const MachineSpec&);
  ~MachineSpec();

  std::shared_ptr<ActionSpec> add_action(Name name, ParameterSpecs parameters);
  void add_start(Name name, ParameterSpecs parameters, std::shared_ptr<const Kernel> kernel);
  void add_property(Name name, Claim claim, ParameterSpecs parameters,
                    const std::function<Condition(uint32_t list)>& instance, Steps on = {});
  void expect_vacuous(const Name& name);
  void expect_disabled(const Steps& steps, const std::source_location& where);

  const Type* state = nullptr;
  /// The state's default value, where it has one. It is used where no start is declared.
  std::shared_ptr<const Kernel> default_start;
  std::vector<std::shared_ptr<const ActionSpec>> starts;
  std::vector<std::shared_ptr<const ActionSpec>> actions;
  std::vector<PropertySpec> properties;
  std::vector<FairnessSpec> fairness;
  std::vector<Variable> variables;
};

[[noreturn]] void refuse_arguments(const Name& name);

}  // namespace vervet::api::detail
