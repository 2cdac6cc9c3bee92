#include "system/concrete_values.hpp"

#include <set>

#include "support/random.hpp"

namespace vervet {
namespace {

Value generate_value(Random& random, const ValueGenerator& generator) {
  if (generator.kind == ValueGenerator::Kind::Number)
    return Value::integer(random.number(generator.low, generator.high));
  return Value::string(generator.kind == ValueGenerator::Kind::Text
                           ? random.text(generator.alphabet, generator.low, generator.high)
                           : random.unicode(generator.low, generator.high));
}

std::string key_for(const Value& value) { return value.kind == Value::Kind::Text ? value.text : to_string(value); }

}  // namespace

ConcreteValues::Members ConcreteValues::with_keys(std::vector<Value> values) {
  Members members{std::move(values)};
  for (const Value& value : members.values) members.keys.push_back(key_for(value));
  return members;
}

const ConcreteValues::Members& ConcreteValues::members_of(const SymmetricType& symmetric_type) const {
  if (const auto known = members_.find(&symmetric_type); known != members_.end()) return known->second;
  Random random(seed_, symmetric_type.name);
  std::vector<Value> values;
  std::set<std::string> seen;
  while (values.size() < symmetric_type.size) {
    Value value = generate_value(random, *symmetric_type.generator);
    if (seen.insert(key_for(value)).second) values.push_back(std::move(value));
  }
  return members_[&symmetric_type] = with_keys(std::move(values));
}

void ConcreteValues::replace(const SymmetricType& symmetric_type, std::vector<Value> values) {
  members_[&symmetric_type] = with_keys(std::move(values));
}

void ConcreteValues::rewrite(Value& value) const {
  if (value.symmetric_type != nullptr && value.symmetric_type->generator) {
    const Members& members = members_of(*value.symmetric_type);
    if (value.kind == Value::Kind::Symmetric) {
      value = members.values[static_cast<size_t>(value.number)];
    } else {
      value.keys = &members.keys;
    }
  }
  for (Value& item : value.items) rewrite(item);
}

void ConcreteValues::rewrite(ShownStep& step) const {
  step.for_each_value([this](Value& value) { rewrite(value); });
}

ShownTrace ConcreteValues::rewritten(ShownTrace trace) const {
  trace.step = [this, plain = std::move(trace.step)](size_t position) {
    ShownStep step = plain(position);
    rewrite(step);
    return step;
  };
  return trace;
}

}  // namespace vervet
