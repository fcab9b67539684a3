name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # Seatbelt changes between releases, and the seccomp filter has a table for each CPU.
        os: [macos-15, macos-26, ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache-dependency-path: "**/go.sum"
      # GitHub sets CI=true, under which a test that lacks a tool fails instead of skipping.
      - name: Install the tools that the tests drive
        run: scripts/need tmux zsh python3 rg=ripgrep git-lfs gpg=gnupg
      - if: runner.os == 'Linux'
        run: >-
          scripts/need gcc dbus-daemon /usr/sbin/sshd=openssh-server
          /usr/share/fonts/truetype/wqy/wqy-microhei.ttc=fonts-wqy-microhei
          /usr/share/fonts/truetype/noto/NotoColorEmoji.ttf=fonts-noto-color-emoji
          /usr/share/fonts/truetype/lohit-devanagari/Lohit-Devanagari.ttf=fonts-lohit-deva
      # Ubuntu's own Chromium is a snap, which cannot reach the tests' folders. Any other
      # needs user namespaces for its sandbox. The macOS runners have Chrome.
      - if: runner.os == 'Linux'
        name: Provide Chromium
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          command -v chromium && exit
          PLAYWRIGHT_BROWSERS_PATH="$RUNNER_TEMP/browsers" npx --yes playwright@1.56.1 install --with-deps --no-shell chromium
          sudo ln -s "$RUNNER_TEMP"/browsers/chromium-*/chrome-linux*/chrome /usr/local/bin/chromium
      # The stand-in sandbox-exec reads the calls of processes that are not its children.
      - if: runner.os == 'Linux'
        run: sudo sysctl kernel.yama.ptrace_scope=0
      - name: Self-test, check by check
        run: make build && bin/paddock doctor
      - if: ${{ !cancelled() }}
        run: make test RACE=1
      - if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: make rehearse

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache-dependency-path: "**/go.sum"
      - run: make lint standalone cross
