#include "report/seed_notice.hpp"

#include <cstdio>

namespace vervet {

void print_seed_notice(const Location& test, uint64_t seed) {
  std::fputs((to_string(test) + ": VERVET_SEED=" + std::to_string(seed) + "\n").c_str(), stderr);
}

}  // namespace vervet
