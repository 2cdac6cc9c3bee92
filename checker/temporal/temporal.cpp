#include "temporal/temporal.hpp"
