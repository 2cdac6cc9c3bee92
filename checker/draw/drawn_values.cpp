#include "draw/drawn_values.hpp"

#include <set>

#include "draw/random.hpp"

namespace vervet {
namespace {

Value draw_one(Random& random, const Appearance& look) {
  if (look.kind == Appearance::Kind::Number) return Value::integer(random.number(look.low, look.high));
  return Value::string(look.kind == Appearance::Kind::Text ? random.text(look.alphabet, look.low, look.high)
                                                           : random.unicode(look.low, look.high));
}

std::string key_for(const Value& value) { return value.kind == Value::Kind::Text ? value.text : to_string(value); }

}  // namespace

DrawnValues::Drawn DrawnValues::with_keys(std::vector<Value> values) {
  Drawn drawn{std::move(values)};
  for (const Value& value : drawn.values) drawn.keys.push_back(key_for(value));
  return drawn;
}

const DrawnValues::Drawn& DrawnValues::drawn(const Family& family) const {
  if (const auto known = drawn_.find(&family); known != drawn_.end()) return known->second;
  Random random(seed_, family.name);
  std::vector<Value> values;
  std::set<std::string> seen;
  while (values.size() < family.size) {
    Value value = draw_one(random, *family.appearance);
    if (seen.insert(key_for(value)).second) values.push_back(std::move(value));
  }
  return drawn_[&family] = with_keys(std::move(values));
}

void DrawnValues::replace(const Family& family, std::vector<Value> values) {
  drawn_[&family] = with_keys(std::move(values));
}

void DrawnValues::rewrite(Value& value) const {
  if (value.family != nullptr && value.family->appearance) {
    const Drawn& members = drawn(*value.family);
    if (value.kind == Value::Kind::Symmetric) {
      value = members.values[static_cast<size_t>(value.number)];
    } else {
      value.keys = &members.keys;
    }
  }
  for (Value& item : value.items) rewrite(item);
}

void DrawnValues::rewrite(ShownStep& step) const {
  for (auto& argument : step.arguments) rewrite(argument.second);
  if (step.state) rewrite(*step.state);
  if (step.result) rewrite(*step.result);
}

ShownTrace DrawnValues::rewritten(ShownTrace trace) const {
  trace.step = [this, plain = std::move(trace.step)](size_t position) {
    ShownStep step = plain(position);
    rewrite(step);
    return step;
  };
  return trace;
}

}  // namespace vervet
