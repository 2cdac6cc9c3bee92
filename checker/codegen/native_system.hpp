#pragma once

#include "codegen/compiled_model.hpp"
