#include "graphwalker/load.hpp"

namespace vervet::graphwalker {

std::unique_ptr<ir::Model> load(const ir::Request&) { throw InputError("this kind of model cannot be read"); }

}  // namespace vervet::graphwalker
