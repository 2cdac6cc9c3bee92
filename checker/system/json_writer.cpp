#include "system/json_writer.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

namespace vervet {

void JsonWriter::begin_object(const boost::json::object& first_members) {
  begin_value();
  out_ << '{';
  open_.push_back({.is_array = false});
  members(first_members);
}

void JsonWriter::begin_array() {
  begin_value();
  out_ << '[';
  open_.push_back({.is_array = true});
}

void JsonWriter::end() {
  out_ << (open_.back().is_array ? ']' : '}');
  open_.pop_back();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  separate();
  serializer_.reset(boost::json::string_view(name));
  write_serialised();
  out_ << ':';
  return *this;
}

void JsonWriter::members(const boost::json::object& object) {
  for (const auto& member : object) key(member.key()).value(member.value());
}

void JsonWriter::value(const boost::json::value& value) {
  begin_value();
  serializer_.reset(&value);
  write_serialised();
}

void JsonWriter::decimal(double number, int most_decimals) {
  begin_value();
  const double scale = std::pow(10.0, most_decimals);
  out_ << fmt::format("{}", std::round(number * scale) / scale);
}

void JsonWriter::separate() {
  if (!std::exchange(open_.back().is_empty, false)) out_ << ',';
}

void JsonWriter::begin_value() {
  if (open_.empty() || !open_.back().is_array) return;
  separate();
  out_ << '\n';
}

void JsonWriter::write_serialised() {
  std::array<char, 4096> text;
  while (!serializer_.done()) out_ << serializer_.read(text.data(), text.size());
}

}  // namespace vervet
