#include "system/json.hpp"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <vervet/detail/json.hpp>

#include "api/models/fixture_adapter.hpp"
#include "support/text.hpp"

namespace vervet::api::detail {

Json json_as_shown(Showable value) {
  Value shown;
  value.show(value.value, shown);
  // The bytes of a string may be no UTF-8, which a reply must be.
  return shown.kind == Value::Kind::Text ? Json(json_text(shown.text)) : to_json(shown);
}

std::string key_from(const Json& value) {
  return value.is_string() ? std::string(value.get_string()) : serialize(value);
}

Json number_in_key(std::string_view key) {
  boost::json::error_code error;
  Json number = boost::json::parse(key, error);
  return error ? Json(key) : number;
}

bool is_member(const Json& value, std::string_view name) {
  if (value.is_string()) return value.get_string() == name;
  return value.is_object() && value.get_object().size() == 1 && value.get_object().contains(name);
}

void refuse_argument(const Json& value, std::string_view type) {
  throw UnfitArgument{
      fmt::format("the model's value {} does not fit the type {}", shorten(serialize(value), 100), type)};
}

}  // namespace vervet::api::detail
