name: cgd review
description: Reports what breaks if a pull request is merged, with no build.
inputs:
  package:
    description: The wheel to install, as a path or an address. Leave it out if cgctl is on the PATH.
    default: ""
  upload:
    description: "Whether to send the findings to code scanning, which needs `security-events: write`."
    default: "true"
runs:
  using: composite
  steps:
    - if: inputs.package != ''
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: pipx install "$PACKAGE"
    - id: review
      shell: bash
      env:
        HEAD: ${{ github.event.pull_request.head.sha }}
        BASE: ${{ github.event.pull_request.base.ref }}
      run: |
        status=0
        cgctl review "$HEAD" --onto "origin/$BASE" --sarif > "$RUNNER_TEMP/cgd.sarif" || status=$?
        # With no report, the review itself has failed.
        test -s "$RUNNER_TEMP/cgd.sarif"
        cgctl review "$HEAD" --onto "origin/$BASE" || true
        echo "status=$status" >> "$GITHUB_OUTPUT"
    - if: inputs.upload == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/cgd.sarif
        category: cgd
    - shell: bash
      env:
        STATUS: ${{ steps.review.outputs.status }}
      run: exit "$STATUS"
