name: Kube Headroom
description: Reports how a change affects Kubernetes capacity, quotas and cost. Fails on new or worse findings, and on changed requests, limits, replica counts or quotas that could not be checked.

inputs:
  base:
    description: The revision to compare with. The default is the pull request's base branch or, for a push, the commit before the push.
    default: ''
  fail-on:
    description: The lowest severity of a new finding that fails the step. Must be error or warning.
    default: error
  require-complete:
    description: Whether to fail when something that the change affects cannot be counted.
    default: 'false'
  allow-incomplete:
    description: Whether to pass even if a changed request, limit, replica count or quota is not counted, or a required program is missing or times out.
    default: 'false'
  fetch:
    description: Whether to fetch remote charts and bases first.
    default: 'false'
  comment:
    description: 'Whether to post the review as a pull request comment and keep it up to date. This requires the pull-requests: write permission.'
    default: 'false'
  token:
    description: The GitHub token that is used to post the comment.
    default: ${{ github.token }}
  working-directory:
    description: The project's folder, if the repository contains several projects.
    default: .

outputs:
  summary:
    description: The one-sentence summary at the top of the review.
    value: ${{ steps.review.outputs.summary }}
  new-findings:
    description: The number of findings that are new or worse.
    value: ${{ steps.review.outputs.new-findings }}

runs:
  using: composite
  steps:
    - name: Build Kube Headroom
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        test -f dist/action.js || { npm ci --include=dev --ignore-scripts --no-audit --no-fund && node scripts/build.mjs; }
    # Inputs are passed as environment variables so that the shell does not interpret them.
    - id: review
      name: Review the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_REQUIRE_COMPLETE: ${{ inputs.require-complete }}
        INPUT_ALLOW_INCOMPLETE: ${{ inputs.allow-incomplete }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/action.js"
