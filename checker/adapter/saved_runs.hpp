// Reads the traces in a file back as moves.
#pragma once

#include "draw/drawn_values.hpp"
#include "drive/subject.hpp"

namespace vervet::adapter {

/// The file is a trace, or any report that holds some. Values of `as` types that it names take the place of drawn ones.
/// Throws InputError unless there is a trace, and each is a run of the model.
std::vector<Moves> read_saved_runs(const std::string& path, const System& system, DrawnValues& drawn,
                                   std::span<const Family* const> families);

}  // namespace vervet::adapter
