// The JSON form of values and traces, which the reports and the adapter protocol share.
#pragma once

#include <boost/json/value.hpp>

#include "system/concrete_values.hpp"
#include "system/json_writer.hpp"
#include "system/shown_trace.hpp"

namespace vervet {

boost::json::value to_json(const Value& value, const boost::json::storage_ptr& storage = {});
/// The `args` of a step.
boost::json::object arguments_to_json(const ShownStep& step, const boost::json::storage_ptr& storage = {});
/// The values of each `as` type, under its name.
boost::json::object values_to_json(const ConcreteValues& concrete);
/// Text from outside, such as a file's name, may not be UTF-8, which JSON must be.
boost::json::string json_text(std::string_view text);
boost::json::array texts_to_json(const std::vector<std::string>& texts);
/// Adds the keys `file` and `line`, if the location has a line.
void add_location(boost::json::object& object, const Location& where);

/// If the writer is told to stop, a long trace ends with {"omitted_steps": N} in place of its other steps.
void write_json(JsonWriter& writer, const ShownTrace& trace);

}  // namespace vervet
