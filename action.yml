name: Kube Headroom
description: Says what a change does to Kubernetes capacity, quota and cost, and fails on findings that are new or worse, or on a changed size that it could not check.

inputs:
  base:
    description: The revision to compare with. The default is the pull request's target, or for a push the commit before it.
    default: ''
  fail-on:
    description: The least severity of a new finding that fails the step, which is error or warning.
    default: error
  require-complete:
    description: Whether to fail when something that the change touches cannot be counted.
    default: 'false'
  allow-incomplete:
    description: Whether to pass a changed size that is not counted, and a program that is missing or timed out.
    default: 'false'
  fetch:
    description: Whether to fetch remote charts and bases first.
    default: 'false'
  comment:
    description: 'Whether to keep one comment on the pull request up to date. This needs pull-requests: write.'
    default: 'false'
  token:
    description: For the comment.
    default: ${{ github.token }}
  working-directory:
    description: The project's folder, in a repository that holds several.
    default: .

outputs:
  summary:
    description: The one sentence that the review opens with.
    value: ${{ steps.review.outputs.summary }}
  new-findings:
    description: How many findings are new or worse.
    value: ${{ steps.review.outputs.new-findings }}

runs:
  using: composite
  steps:
    - name: Build Kube Headroom
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        test -f dist/action.js || { npm ci --include=dev --ignore-scripts --no-audit --no-fund && node scripts/build.mjs; }
    # Inputs go by the environment, where no shell reads them.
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
