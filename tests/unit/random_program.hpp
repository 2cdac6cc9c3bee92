// Random well-typed models that use every type and operator.
#pragma once

#include <cstdint>
#include <string>

namespace vervet::test_support {

std::string random_program(uint64_t seed);

}  // namespace vervet::test_support
