// The list of past tests that `vervet seeds` prints.
#pragma once

#include <ostream>

#include "testing/seed_log.hpp"

namespace vervet {

void write_text(std::ostream& out, std::span<const SeedRecord> records);
void write_json(std::ostream& out, std::span<const SeedRecord> records);

}  // namespace vervet
