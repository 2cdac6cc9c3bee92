// Keeps a command from replacing one of its own inputs. `read_file` protects every file that it reads, and every output
// is claimed before the work begins. Whichever of the two comes second throws InputError, so the order does not matter.
// Files are compared by identity, which sees through links, hard links and other spellings of a path.
#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace vervet {

/// The full path with its links followed, as far as they lead to something.
std::filesystem::path resolved_path(const std::string& path);

/// For an input that is not read with `read_file`. The file need not exist yet.
void protect_input(const std::string& path);
/// Protects the program that a command runs, and every existing file that its arguments name.
void protect_program(std::span<const std::string> command);
/// For a command whose job is to replace the file that it has read.
void allow_rewriting(const std::string& path);
/// Also throws InputError if the file has been claimed already.
void claim_output(const std::string& path);
/// Throws InputError if the file is an input. A caller that goes on after errors has to ask again before it writes.
void refuse_to_replace_input(const std::string& path);

}  // namespace vervet
