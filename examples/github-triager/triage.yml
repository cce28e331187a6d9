# Copy this file to .github/workflows/, and the rest of its folder to .github/triager/.
# Then set, in the repository's settings:
#   variables  XPIA_GIT and XPIA_COMMIT (where xpia comes from), MODEL_URL (up to /v1) and MODEL
#   secret     MODEL_KEY
name: triage

on:
  issues:
    types: [opened]

permissions:
  contents: read
  issues: write

jobs:
  triage:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable && cargo install --locked --git "$XPIA_GIT" --rev "$XPIA_COMMIT" xpia-cli
        env:
          XPIA_GIT: ${{ vars.XPIA_GIT }}
          XPIA_COMMIT: ${{ vars.XPIA_COMMIT }}
      - run: bash .github/triager/triage.sh
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          MODEL_URL: ${{ vars.MODEL_URL }}
          MODEL: ${{ vars.MODEL }}
          MODEL_KEY: ${{ secrets.MODEL_KEY }}
