# Usage: record.sh ROOT SEED COMMAND...
# Runs the command and leaves, beside this script, its whole output and its tests' results.
# The requests travel in the environment, so they reach a runner behind make, npm or tox.
root=$1
export PYTHONHASHSEED=${PYTHONHASHSEED:-$2}
shift 2
export AUTOFIX_REPORTS=${0%/*}
here=$AUTOFIX_REPORTS

export PYTEST_ADDOPTS="${PYTEST_ADDOPTS:+$PYTEST_ADDOPTS }--junitxml=$here/junit.pipe"
export PYTHONPATH="$here${PYTHONPATH:+:$PYTHONPATH}"
export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require=$here/preload.cjs"
export TOX_OVERRIDE="${TOX_OVERRIDE:+$TOX_OVERRIDE;}testenv.pass_env+=PYTEST_ADDOPTS"
# AUTOFIX_ONLY, where it is set, names the tests to run: test_a|test_b.
if [[ ${AUTOFIX_ONLY:-} =~ ^[A-Za-z0-9_|]+$ ]]; then
    PYTEST_ADDOPTS+=" -k '${AUTOFIX_ONLY//|/ or }'"
fi
if command -v go >/dev/null; then
    { read -r GOFLAGS; read -r version; } < <(GOTOOLCHAIN=local go env GOFLAGS GOVERSION 2>/dev/null)
    # A Go too old to report its version takes only -v here, which makes builds verbose too.
    if [[ $version ]]; then GOFLAGS+=" -test.v"; else GOFLAGS+=" -v"; fi
    GOFLAGS+=${AUTOFIX_ONLY:+" -test.run=$AUTOFIX_ONLY"}
    export GOFLAGS
fi

# A pipe, since each run of pytest would overwrite a file. Holding both ends keeps it open.
mkfifo "$here/junit.pipe" "$here/output.pipe"
exec 6<>"$here/junit.pipe" 7<"$here/junit.pipe" 8<>"$here/output.pipe" 9<"$here/output.pipe"
cat <&7 >"$here/junit" 6>&- 8>&- &
readers=$!
tee "$here/output" <&9 6>&- 8>&- &
readers="$readers $!"

"$@" >"$here/output.pipe" 2>&1 6>&- 7<&- 8>&- 9<&-
status=$?

# A server that the command left running would hold the pipes for ever.
exec 6>&- 8>&-
(sleep 1 && kill $readers) >/dev/null 2>&1 &
wait $readers 2>/dev/null

find "$root" \( -name .git -o -name node_modules -o -name .venv \) -prune -o \
    -type f -name '*.xml' -newer "$0" -exec grep -q '<testsuite' {} \; \
    -exec echo '<?xml ?>' \; -exec cat {} \; >"$here/found" 2>/dev/null
for report in "$here"/jest-*.json; do cat "$report" && echo; done >"$here/jest" 2>/dev/null
cat "$here"/*.tap >"$here/tap" 2>/dev/null
exit $status
