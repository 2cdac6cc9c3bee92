// The whole library, with fixtures that follow a model file. This needs the CMake target vervet::models.
#pragma once

#include <vervet/model_fixture.hpp>
#include <vervet/vervet.hpp>
