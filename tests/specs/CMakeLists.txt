# The project's own specs, gated as a user's would be.
include(${PROJECT_SOURCE_DIR}/cmake/VervetSpecs.cmake)
set(specs ${PROJECT_SOURCE_DIR}/specs)

vervet_add_specs(${specs} EXCLUDE "^(connection|countdown|microwave_liveness|raft)\\.vet$" MIN_SCORE 100)
# It leaves safety to microwave.vet.
vervet_add_specs(${specs}/microwave_liveness.vet)
# These say what the protocols promise, and leave the single messages and retries open.
vervet_add_specs(${specs}/connection.vet ${specs}/raft.vet)
# Each entry is a start, so a few seconds of each already take every borrow.
vervet_add_specs(${specs}/countdown.vet DEFINES WATCH=12 MIN_SCORE 100)
