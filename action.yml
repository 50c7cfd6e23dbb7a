name: steadycount
description: Fail when a change makes a command or its benchmarks cost more, and name the cause.
inputs:
  command:
    description: The program to measure and its arguments, quoted as in a shell.
    required: true
  build:
    description: The shell command that builds each version.
    default: ''
  name:
    description: Gate the whole command under this name, and not each of its benchmarks.
    default: ''
  against:
    description: The revision to compare with. By default, the base of the pull request or push.
    default: ''
  options:
    description: Further options of steadycount check, such as --limit 2.
    default: ''
  working-directory:
    description: Where in the checkout to build and run.
    default: .
runs:
  using: composite
  steps:
    - name: Install steadycount
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/ci/install" "$RUNNER_TEMP/steadycount" >>"$GITHUB_PATH"'
    - name: Compare with the base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # As variables, inputs and the names of branches can never become part of the script.
      env:
        GATE_COMMAND: ${{ inputs.command }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_NAME: ${{ inputs.name }}
        GATE_AGAINST: ${{ inputs.against }}
        GATE_OPTIONS: ${{ inputs.options }}
        GATE_QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        GATE_BEFORE_PUSH: ${{ github.event.before }}
        GATE_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: '"$GITHUB_ACTION_PATH/tools/ci/github-gate"'
