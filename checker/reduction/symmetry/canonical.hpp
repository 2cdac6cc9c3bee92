// Picks the state that stands for an orbit, without trying every permutation.
#pragma once

#include <memory_resource>

#include "reduction/symmetry/layout.hpp"
#include "search/symmetry.hpp"

namespace vervet::symmetry {

/// The layout must outlive the result. A state with many ties needs a search, which takes its memory from `memory`.
std::unique_ptr<Canonicaliser> make_canonicaliser(const Layout& layout, const std::atomic<bool>* stop = nullptr,
                                                  std::pmr::memory_resource* memory = std::pmr::get_default_resource());

}  // namespace vervet::symmetry
