#include "murphi/load.hpp"

namespace vervet::murphi {

std::unique_ptr<ir::Model> load(const ir::Request&) { throw InputError("this kind of model cannot be read"); }

}  // namespace vervet::murphi
