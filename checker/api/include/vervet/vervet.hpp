// Check, walk and monkey-test state machines that are written in C++. docs/library.md is the manual.
#pragma once

#include <vervet/check.hpp>
#include <vervet/commands.hpp>
#include <vervet/fixture.hpp>
#include <vervet/walk.hpp>

// The public names have a namespace of their own, so that they never meet those of the engines.
namespace vervet {
using namespace api;
}
