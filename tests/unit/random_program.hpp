// Random well-typed models.
#pragma once

#include <cstdint>
#include <string>

namespace vervet::test_support {

/// A .vet model that uses every type and operator, and calls with effects in the middle of expressions.
std::string random_program(uint64_t seed);
/// Small models with symmetric types. Many of their loops depend on the order, some of them in only a few states.
std::string random_symmetric_vet_model(uint64_t seed);
std::string random_symmetric_murphi_model(uint64_t seed);

}  // namespace vervet::test_support
