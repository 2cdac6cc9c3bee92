# The project's own specs, gated as a user's would be.
include(${PROJECT_SOURCE_DIR}/cmake/VervetSpecs.cmake)
set(specs ${PROJECT_SOURCE_DIR}/specs)

vervet_add_specs(${specs} EXCLUDE "^(countdown|microwave_liveness)\\.vet$" MIN_SCORE 100)
# It leaves safety to microwave.vet.
vervet_add_specs(${specs}/microwave_liveness.vet)
# Each entry is a start, so a few seconds of each already take every borrow.
vervet_add_specs(${specs}/countdown.vet DEFINES WATCH=12 MIN_SCORE 100)
