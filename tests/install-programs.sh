# Sourced by `./run test --all`: installs the large programs that the heavy tests use, in .tools.
has micromamba || fail "The heavy tests need micromamba on PATH: https://mamba.readthedocs.io"

tools=$PWD/.tools
mkdir -p "$tools/bin"
export PATH=$tools/bin:$tools/conda/bin:$tools/node_modules/.bin:$PATH
export AUTOFIX_TEST_CLAUDE=$tools/claude/node_modules/.bin/claude

# Runs a command unless it has finished before, so a step that broke off is done again.
once() {
  local what=$1 mark
  shift
  mark=$tools/done-$(cksum <<<"$*" | cut -d' ' -f1)
  [ ! -e "$mark" ] || return 0
  say "Installing $what"
  "$@"
  touch "$mark"
}

pip_tool() {
  "$(find_python)" -m venv "$tools/$1"
  "$tools/$1/bin/pip" install --quiet --disable-pip-version-check "$2"
  ln -sf "$tools/$1/bin/$1" "$tools/bin/$1"
}

debian=()
has cc || debian+=(gcc libc6-dev)
has chromium || debian+=(chromium)
has make || debian+=(make)
has openssl || debian+=(openssl)
has podman || debian+=(podman uidmap fuse-overlayfs catatonit)
has runc || [ -x /usr/sbin/runc ] || debian+=(runc)
[ -x /usr/sbin/debootstrap ] || debian+=(debootstrap)
[ ${#debian[@]} = 0 ] || apt_install "${debian[@]}"

# Debian 12's own Node.js is too old for vitest.
once "Kubernetes, Postgres, Node.js, Go and Rust from conda-forge" \
  micromamba create --quiet --yes --prefix "$tools/conda" --override-channels --channel conda-forge \
  kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 postgresql nodejs=22 go-nocgo rust
once "the Azure CLI" pip_tool az azure-cli==2.91.0
once tox pip_tool tox tox
once "Claude Code" npm install --silent --prefix "$tools/claude" @anthropic-ai/claude-code@2.1.358
once "jest, vitest and mocha" npm install --silent --prefix "$tools" jest vitest@3 mocha

if ! podman image exists localhost/autofix-test:1; then
  say "Making a Debian base image with debootstrap, as root"
  rootfs=$(mktemp -d -p "$tools")/rootfs
  as_root /usr/sbin/debootstrap --variant=minbase --include=python3,git,ca-certificates \
    bookworm "$rootfs" >/dev/null
  as_root tar -C "$rootfs" -c . | podman import --quiet - localhost/autofix-test:1
  as_root rm -r --one-file-system "${rootfs%/*}"
fi
