// What this process has used so far.
#pragma once

#include <cstddef>

namespace vervet {

double process_cpu_seconds();
/// The same for the thread that calls this.
double thread_cpu_seconds();
size_t peak_resident_memory();

}  // namespace vervet
