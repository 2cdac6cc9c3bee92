// Reports for programs. They are written a piece at a time, so a long trace takes no memory.
#pragma once

#include <boost/json/value.hpp>
#include <ostream>

#include "system/shown_trace.hpp"
#include "verify/check/check.hpp"

namespace vervet {

boost::json::value to_json(const Value& value, const boost::json::storage_ptr& storage = {});
/// The `args` of a step.
boost::json::object arguments_to_json(const ShownStep& step, const boost::json::storage_ptr& storage = {});
/// Text from outside, such as a file's name, may not be UTF-8, which JSON must be.
boost::json::string json_text(std::string_view text);
boost::json::array texts_to_json(const std::vector<std::string>& texts);

/// Writes an object without its closing brace, so that more keys can follow.
void write_open_object(std::ostream& out, const boost::json::object& object);
void write_json(std::ostream& out, const ShownTrace& trace);
/// Without a line break at its end. The keys of `leading` come first.
void write_json(std::ostream& out, const System& system, const CheckResult& result, boost::json::object leading = {});

}  // namespace vervet
