// Reads a JSON file of traces without the states after their steps. Those are most of it, and the model knows them.
#pragma once

#include <boost/json/value.hpp>
#include <string>

namespace vervet::testing::process {

/// Throws InputError if it cannot be read, or is not JSON.
boost::json::value read_trace_file(const std::string& path);

}  // namespace vervet::testing::process
