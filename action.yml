name: Vervet
description: Checks specs, tests programs against their models, and fails unless everything holds
inputs:
  check:
    description: The arguments of `vervet check`, with quotes where a word has a space. Leave it empty to check nothing.
    default: specs
  test:
    description: The arguments of one `vervet test` on each line, as in `models/oven.vet -- ./oven`
    default: ""
  reports:
    description: The folder for the reports
    default: vervet-reports
  archive:
    description: The path of a vervet .tar.gz to use. Without it, the release of this action's version is downloaded.
    default: ""
outputs:
  exit-code:
    description: That of the first command that did not hold, or 0
    value: ${{ steps.gate.outputs.exit-code }}
runs:
  using: composite
  steps:
    # The inputs go through the environment, so that no shell reads them as code.
    - id: gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/gate.sh"
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_ARCHIVE: ${{ inputs.archive }}
        ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}
