// Picks the state that stands for an orbit, without trying every renaming.
#pragma once

#include "reduction/symmetry/layout.hpp"
#include "search/symmetry.hpp"

namespace vervet::symmetry {

/// The layout must outlive it.
std::unique_ptr<Canonicaliser> make_canonicaliser(const Layout& layout, const std::atomic<bool>* stop = nullptr);

}  // namespace vervet::symmetry
