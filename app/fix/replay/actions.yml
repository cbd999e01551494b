# What a replay does in place of each action. Keys are patterns for `uses:`, without the version.
#
#   if         where only some uses have a substitute
#   inputs     defaults for `with:`
#   toolchain  its name, with `version` or a `version-file` to read it from
#   tool       a release of a tool, which `${{ pip }}` and `${{ npm }}` then ask for
#   install    set-up that provides the tool
#   run        the action's own work, in `working-directory`
#   env        variables for the steps after it
#   outputs    what `steps.<id>.outputs` gives; others are empty

actions/setup-python:
  toolchain: python
  version: ${{ inputs.python-version }}
  version-file: ${{ inputs.python-version-file || '.python-version' }}
  outputs:
    python-path: python
    python-version: ${{ inputs.python-version }}
deadsnakes/action:
  toolchain: python
  version: ${{ inputs.python-version }}
astral-sh/setup-uv:
  toolchain: python
  version: ${{ inputs.python-version }}
  version-file: .python-version
  tool: ${{ inputs.version }}
  install: |
    pip install "uv${{ pip }}"
    ${{ inputs.activate-environment == 'true' && 'uv venv && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"' || '' }}
hynek/setup-cached-uv:
  install: pip install uv
snok/install-poetry:
  tool: ${{ inputs.version }}
  inputs: {virtualenvs-create: "true", virtualenvs-in-project: "false"}
  install: |
    pipx install "poetry${{ pip }}"
    poetry config virtualenvs.create ${{ inputs.virtualenvs-create }}
    poetry config virtualenvs.in-project ${{ inputs.virtualenvs-in-project }}
abatilo/actions-poetry: &poetry
  tool: ${{ inputs.poetry-version }}
  install: pipx install "poetry${{ pip }}"
gr1n/setup-poetry: *poetry
pdm-project/setup-pdm:
  toolchain: python
  version: ${{ inputs.python-version }}
  tool: ${{ inputs.version }}
  install: pipx install "pdm${{ pip }}"
pypa/hatch:
  tool: ${{ inputs.version }}
  install: pipx install "hatch${{ pip }}"
wntrblm/nox:
  install: pipx install nox
# Another job made this artifact with hynek/build-and-inspect-python-package, which names it so.
actions/download-artifact:
  if: inputs.name == 'Packages'
  inputs: {path: .}
  install: pip install uv
  run: uv build --out-dir "${{ inputs.path }}"
extractions/setup-just:
  tool: ${{ inputs.just-version }}
  install: pip install "rust-just${{ pip }}"

actions/setup-node:
  toolchain: node
  version: ${{ inputs.node-version }}
  version-file: ${{ inputs.node-version-file }}
pnpm/action-setup:
  tool: ${{ inputs.version || project.pnpm }}
  install: npm install --global --force "pnpm${{ npm }}"
  run: ${{ inputs.run_install && inputs.run_install != 'false' && inputs.run_install != 'null' && 'pnpm install' || '' }}
pnpm/setup:
  inputs: {install: "true"}
  toolchain: node
  version: ${{ startsWith(inputs.runtime, 'node') && inputs.runtime || '' }}
  tool: ${{ inputs.version || project.pnpm }}
  install: npm install --global --force "pnpm${{ npm }}"
  run: ${{ inputs.install == 'true' && '[ ! -f package.json ] || pnpm install' || '' }}
oven-sh/setup-bun:
  tool: ${{ inputs.bun-version }}
  install: npm install --global "bun${{ npm }}"
denoland/setup-deno:
  tool: ${{ inputs.deno-version }}
  install: npm install --global "deno${{ npm }}"
bahmutov/npm-install:
  run: ${{ inputs.install-command || 'if [ -f yarn.lock ]; then yarn --frozen-lockfile; elif [ -f package-lock.json ]; then npm ci; else npm install; fi' }}
  working-directory: ${{ inputs.working-directory }}
nrwl/nx-set-shas:
  env: {NX_BASE: "${{ project.base }}", NX_HEAD: HEAD}
  outputs: {base: "${{ project.base }}", head: HEAD}

actions/setup-go:
  toolchain: go
  version: ${{ inputs.go-version }}
  version-file: ${{ inputs.go-version-file }}
actions/setup-java:
  toolchain: java
  version: ${{ inputs.java-version }}
  version-file: ${{ inputs.java-version-file }}
dtolnay/rust-toolchain:
  toolchain: rust
  version: ${{ inputs.toolchain || action.ref != 'master' && action.ref || '' }}
actions-rust-lang/setup-rust-toolchain: &rust
  toolchain: rust
  version: ${{ inputs.toolchain }}
  version-file: rust-toolchain.toml
actions-rs/toolchain: *rust
actions-rs/cargo:
  run: cargo ${{ inputs.command }} ${{ inputs.args }}
actions-rs/clippy-check:
  run: cargo clippy ${{ inputs.args }}
actions-rust-lang/rustfmt:
  run: cargo fmt --all -- --check

astral-sh/ruff-action: &ruff
  inputs: {args: check, src: .}
  tool: ${{ inputs.version || project.ruff }}
  install: pip install "ruff${{ pip }}"
  run: ruff ${{ inputs.args }} ${{ inputs.src }}
chartboost/ruff-action: *ruff
psf/black:
  inputs: {options: --check --diff, src: .}
  tool: ${{ inputs.version }}
  install: pip install "black${{ pip }}"
  run: black ${{ inputs.options }} ${{ inputs.src }}
isort/isort-action:
  inputs: {configuration: --check-only --diff, sort-paths: .}
  tool: ${{ inputs.isort-version }}
  install: pip install "isort${{ pip }}"
  run: isort ${{ inputs.configuration }} ${{ inputs.sort-paths }}
codespell-project/actions-codespell:
  install: pip install codespell
  run: codespell ${{ inputs.skip && format('--skip ''{0}''', inputs.skip) }} ${{ inputs.ignore_words_list && format('-L ''{0}''', inputs.ignore_words_list) }} ${{ inputs.path }}
pre-commit/action: &pre-commit
  inputs: {extra_args: --all-files}
  install: pip install pre-commit
  run: pre-commit run --show-diff-on-failure ${{ inputs.extra_args }}
tox-dev/action-pre-commit-uv: *pre-commit
j178/prek-action:
  inputs: {extra-args: --all-files}
  tool: ${{ inputs.prek-version }}
  install: pip install "prek${{ pip }}"
  run: prek run --show-diff-on-failure ${{ inputs.extra_args || inputs.extra-args }}
biomejs/setup-biome:
  tool: ${{ inputs.version || project.biome }}
  install: npm install --global "@biomejs/biome${{ npm }}"
golangci/golangci-lint-action:
  toolchain: golangci-lint
  version: ${{ inputs.version }}
  run: golangci-lint run ${{ inputs.args }}
  working-directory: ${{ inputs.working-directory }}
nick-fields/retry:
  run: ${{ inputs.command }}

# These leave nothing that a check needs.
"*/cache": {}
"*/cache/*": {}
"*/rust-cache": {}
"*/upload-*": {}
"*/*codecov*": {}
"codecov/*": {}
"coverallsapp/*": {}
"*/*problem-matcher*": {}
"*/*annotat*": {}
"step-security/harden-runner": {}
"styfle/cancel-workflow-action": {}
"jlumbroso/free-disk-space": {}
"gradle/*": {}
"rtcamp/action-slack-notify": {}
