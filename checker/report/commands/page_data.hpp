// The JSON that a page's script reads for one model. page/types.js describes it.
#pragma once

#include <boost/json/object.hpp>

#include "report/commands/html.hpp"

namespace vervet {

/// Once `stop` is set, a state whose view is slow to work out gets no node of the diagram.
boost::json::object page_data(const CheckedFile& file, const Illustration& shown, const std::atomic<bool>& stop);

}  // namespace vervet
