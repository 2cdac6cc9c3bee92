#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <vervet/detail/showing.hpp>

#include "system/value.hpp"

namespace vervet::api::detail {
namespace {

bool is_in_a_name(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return std::isalnum(code) != 0 || byte == '_' || code >= 0x80;
}

}  // namespace

void show_bool(bool truth, Value& out) { out = Value::boolean(truth); }
void show_signed(int64_t number, Value& out) { out = Value::integer(number); }
void show_float(float number, Value& out) { out = Value::name(fmt::to_string(number)); }
void show_float(double number, Value& out) { out = Value::name(fmt::to_string(number)); }
void show_text(std::string_view text, Value& out) { out = Value::string(std::string(text)); }
void show_name(std::string_view name, Value& out) { out = Value::name(std::string(name)); }

void show_unsigned(uint64_t number, Value& out) {
  out = number <= INT64_MAX ? Value::integer(static_cast<int64_t>(number)) : Value::name(std::to_string(number));
}

void show_bytes(std::span<const unsigned char> bytes, Value& out) {
  show_name(fmt::format("<{:02x}>", fmt::join(bytes, " ")), out);
}

void show_printed(const void* value, void (*print)(std::ostream&, const void*), Value& out) {
  std::ostringstream stream;
  print(stream, value);
  show_name(stream.view(), out);
}

std::string enumerator_name(const char* spelling) {
  std::string name = spelling != nullptr ? last_name(spelling) : "";
  if (!name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) != 0) name.clear();
  return name;
}

void show_enumerator(const char* spelling, int64_t number, Value& out) {
  const std::string name = enumerator_name(spelling);
  out = name.empty() ? Value::integer(number) : Value::name(name);
}

void begin_group(Group group, Value& out) {
  constexpr std::array kinds{Value::Kind::List, Value::Kind::Array, Value::Kind::Set};
  out.kind = kinds[static_cast<size_t>(group)];
}

void begin_record(std::string_view type, const Keys& keys, Value& out) {
  out = {.kind = Value::Kind::Record, .text = type_name(type), .keys = &keys};
}

Value& add_item(Value& group) { return group.items.emplace_back(); }

void sort_items(Value& group) {
  std::ranges::sort(group.items, {}, [](const Value& item) { return std::pair(item.number, to_string(item)); });
}

std::string last_name(std::string_view spelling) {
  const auto last = std::find_if(spelling.rbegin(), spelling.rend(), is_in_a_name);
  return {std::find_if_not(last, spelling.rend(), is_in_a_name).base(), last.base()};
}

std::string type_name(std::string_view spelling) {
  // Template arguments are dropped.
  for (int depth = 0; !spelling.empty() && (depth > 0 || spelling.back() == '>'); spelling.remove_suffix(1)) {
    if (spelling.back() == '>') ++depth;
    if (spelling.back() == '<') --depth;
  }
  return last_name(spelling);
}

}  // namespace vervet::api::detail
