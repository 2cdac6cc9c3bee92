// Records a machine's declarations, and refuses at once those that make no sense.
#include <fmt/core.h>

#include <algorithm>

#include "api/condition_node.hpp"
#include "api/conversions.hpp"
#include "support/text.hpp"

namespace vervet::api::detail {
namespace {

constexpr uint64_t most_instances = uint64_t{1} << 16;

void refuse_wrong_operators(const Name& name, Claim claim, const ConditionNode& formula) {
  const char* misplaced = nullptr;
  if (formula.has_ctl && claim != Claim::Ctl) misplaced = "ctl";
  if ((formula.has_ltl || formula.has_taken) && claim != Claim::Ltl) misplaced = "ltl";
  if (misplaced == nullptr) return;
  throw Misuse(name.where, fmt::format("'{}' uses an operator that is only for {} properties", name.text, misplaced));
}

}  // namespace

uint32_t count_lists(const Name& name, const ParameterSpecs& parameters, uint64_t limit) {
  uint64_t lists = 1;
  for (const ParameterSpec& parameter : parameters) {
    if (parameter.size == 0) throw Misuse(name.where, fmt::format("a domain of '{}' is empty", name.text));
    lists *= std::min<uint64_t>(parameter.size, limit + 1);
    if (lists > limit) {
      throw Misuse(name.where, fmt::format("'{}' takes the machine past the limit of {} argument lists", name.text,
                                           with_commas(limit)));
    }
  }
  return static_cast<uint32_t>(lists);
}

std::string call_text(const std::string& name, const ParameterSpecs& parameters, uint32_t list) {
  return show_call(name, parameters_from(parameters), list);
}

void refuse_arguments(const Name& name) {
  throw Misuse(name.where, fmt::format("'{}' was given an argument that is not in its domain", name.text));
}

MachineSpec::MachineSpec() = default;
MachineSpec::MachineSpec(const MachineSpec&) = default;
MachineSpec& MachineSpec::operator=(const MachineSpec&) = default;
MachineSpec::~MachineSpec() = default;

std::shared_ptr<ActionSpec> MachineSpec::add_action(Name name, ParameterSpecs parameters) {
  count_lists(name, parameters);
  auto action = std::make_shared<ActionSpec>(ActionSpec{std::move(name), std::move(parameters)});
  actions.push_back(action);
  return action;
}

void MachineSpec::add_start(Name name, ParameterSpecs parameters, std::shared_ptr<const Kernel> kernel) {
  count_lists(name, parameters);
  starts.push_back(
      std::make_shared<ActionSpec>(ActionSpec{std::move(name), std::move(parameters), nullptr, std::move(kernel)}));
}

void MachineSpec::add_property(Name name, Claim claim, ParameterSpecs parameters,
                               const std::function<Condition(uint32_t)>& instance, Steps on) {
  if (name.text == "deadlock" || name.text == "errors") {
    throw Misuse(name.where, fmt::format("every machine has a property '{}': choose another name", name.text));
  }
  std::vector<Condition> instances;
  for (uint32_t list = 0, lists = count_lists(name, parameters, most_instances); list < lists; ++list) {
    refuse_wrong_operators(name, claim, *instances.emplace_back(instance(list)).node);
  }
  properties.push_back({std::move(name), claim, std::move(parameters), std::move(instances), std::move(on)});
}

void MachineSpec::expect_vacuous(const Name& name) {
  const auto found = std::ranges::find_if(properties, [&](const PropertySpec& property) {
    return property.name.text == name.text && property.claim != Claim::Final;
  });
  if (found == properties.end()) throw Misuse(name.where, fmt::format("no property '{}' has been declared", name.text));
  found->expect_vacuous = true;
}

/// All such declarations make up one property.
void MachineSpec::expect_disabled(const Steps& steps, const std::source_location& where) {
  auto property = std::ranges::find(properties, Claim::Disabled, &PropertySpec::claim);
  if (property == properties.end()) property = properties.insert(property, {{"disabled", where}, Claim::Disabled});
  property->on = property->on || steps;
  property->instances = {!enabled(property->on)};
}

}  // namespace vervet::api::detail
