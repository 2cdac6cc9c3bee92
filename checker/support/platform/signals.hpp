// Ctrl-C and the other signals that would end the process before it has written its report.
#pragma once

#include <atomic>

namespace vervet {

/// Makes a closed pipe, or a file that is too large, an error that a write returns.
void survive_failed_writes();
/// From now on Ctrl-C, or a request to terminate, only sets the flag that this returns. A second one ends the process
/// with the exit code 3.
const std::atomic<bool>& catch_interrupts();
/// Clears that flag if only Ctrl-C has set it, and returns whether it did. This is for a prompt, which goes on
/// afterwards.
bool forget_ctrl_c();
/// A child with its own process group does not notice that the terminal closes, so its parent must end it in good
/// order. Under nohup a hangup stays ignored.
void treat_hangup_as_interrupt();
/// Names the file that a second Ctrl-C must not leave behind, or null.
void remove_if_interrupted(const char* path);

}  // namespace vervet
