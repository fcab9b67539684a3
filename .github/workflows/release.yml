name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: macos-latest
    env:
      SIGN_IDENTITY: ${{ secrets.SIGN_IDENTITY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true # the programs carry the standard library that built them
          cache: false
      - run: make vuln
      - run: make test

      - name: Import the signing certificate
        if: env.SIGN_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.SIGN_CERTIFICATE_P12_BASE64 }}
          PASSWORD: ${{ secrets.SIGN_CERTIFICATE_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/sign.keychain-db"
          lock=$(uuidgen)
          echo "$CERTIFICATE" | base64 --decode >"$RUNNER_TEMP/sign.p12"
          security create-keychain -p "$lock" "$keychain"
          security set-keychain-settings -lut 7200 "$keychain"
          security unlock-keychain -p "$lock" "$keychain"
          security import "$RUNNER_TEMP/sign.p12" -P "$PASSWORD" -k "$keychain" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$lock" "$keychain"
          security list-keychains -d user -s "$keychain"

      - name: Build, sign and pack
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: make dist VERSION="${GITHUB_REF_NAME#v}"

      - name: Validate the bundle
        run: |
          unzip -q dist/*.mcpb -d "$RUNNER_TEMP/bundle"
          npx --yes @anthropic-ai/mcpb@2 validate "$RUNNER_TEMP/bundle/manifest.json"

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*.tar.gz dist/*.mcpb dist/SHA256SUMS
