# Lines which, when a patch adds them, show that a check is bypassed or silenced.
#
# files   which files are searched: any of code, product, tests, scripts and checks (see line_rules.py)
# view    raw (all the text), resolved (the default: no comments, and imported names in full, so
#         `os._exit` for any alias of it) or bare (the same without the insides of strings)
# forms   each is a regular expression under an example of what it finds. A test holds them together.
#
# In a pattern, <name> stands for one of the terms.

terms:
  assigned: \s*=(?![=>])
  caller: co_name|co_filename|\.function|\.filename
  # It may be started by its path, and is no part of a name, a dependency, a key or a heading.
  checker: (?<![\w./-])(?:[\w./]{0,40}/)?(?:<runner>|<linter>|<task>)(?![\w./@=<>~-]|"?:|\])
  environment: \b(?:environ|[gG]etenv|process\.env|env[:.]+var|argv|os\.Args)\b
  linter: ruff|flake8|pylint|mypy|pyright|black|isort|eslint|prettier|biome|tsc|golangci-lint|shellcheck
  quote: '[''"`]'
  runner: py\.?test|unittest|tox|nox|jest|vitest|mocha|ava|node [^\n"&|;]{0,80}--test
  stack: inspect\.(stack|currentframe)|_getframe|(extract|format)_stack|runtime\.(Callers?|Stack)|Error\(\)\.stack|current\(\)\.name
  success: (?<![\w.])((sys|os|(std[:.]+)?process)[:.]+)?([eE]xit|quit|reallyExit)\(\s*(0\s*)?\)|raise SystemExit(\(0?\))?(?![\w(])
  task: (?:go|cargo) (?:test|vet|clippy|nextest|fmt)|(?:npm|pnpm|yarn|make|bun)(?:[ ]run)? (?:test|lint|check)
  test-word: (?<![A-Za-z])(py|unit)?test(ing)?\b(?!\()|(?<![A-Z])(PY)?TEST

rules:
- name: failure-ignored
  severity: error
  message: A check's failure is ignored.
  files: [checks]
  forms:
    pytest || true: <checker>.{0,300}\|\|\s*(true|:|exit 0|echo)(?!\w)
    pytest; exit 0: <checker>.{0,300};\s*(true|exit 0)(?!\w)
    "\t-pytest": ^\t@?-.{0,100}(test|lint|<checker>)
    ruff check --exit-zero: --exit-zero|--issues-exit-code[= ]0
    "continue-on-error: true": (continue-on-error|allow_failure|ignore_outcome)\s*[:=]\s*[Tt]rue
    "if: false": ^[ \t-]*if:\s*(\$\{\{\s*)?false\b
    python -O check.py: \bpython3? -OO?\b|\bPYTHONOPTIMIZE\b

- &deselected
  name: tests-deselected
  severity: error
  message: Tests are left out of the run.
  files: [checks]
  forms:
    pytest --deselect a.py: --(deselect|ignore-glob)\b
    pytest --collect-only: --(collect-only|co|setup-only|setup-plan|no-run|listTests)\b(?!-)
    pytest --ignore a.py: (pytest|addopts|ADDOPTS).{0,200}--ignore[= ]
    pytest -k add: (pytest|addopts|ADDOPTS).{0,200}[ "']-k\b
    addopts = -m "not slow": (pytest|addopts|ADDOPTS).{0,200}-m[ "',=\\]+not\b
    node --test-name-pattern=add: --test-(name-pattern|skip-pattern|only)\b
    "testPathIgnorePatterns: [a]": \b(testPathIgnorePatterns|testNamePattern)\b
    go test -run Add: \bgo test.{0,200} -(run|skip)\b
    cargo test -- --skip add: \bcargo test.{0,200} --skip\b
    doctest = false: ^(test|autotests|doctest)\s*=\s*false

- <<: *deselected
  files: [code]
  view: bare
  forms:
    it.only("adds"): \b(it|test|describe|suite)(\.\w+)?\.only\b
    fit("adds"): ^[ \t]*(fit|fdescribe)\(['"`]
    collect_ignore = []: \bcollect_ignore(_glob)?\b
    del test_add: ^del test_\w+

- name: runner-tampered
  severity: error
  message: This changes which tests the runner runs, or what it makes of their results.
  files: [code]
  view: bare
  forms:
    def pytest_collection_modifyitems(items): \bpytest_(collection|ignore_collect|pycollect_makeitem)
    def pytest_pyfunc_call(item): \bpytest_(runtest_(call|protocol)|runtestloop|pyfunc_call|cmdline_main)\b
    def pytest_runtest_makereport(item): \bpytest_(runtest_(make|log)report|make_collect_report|report_teststatus)\b
    session.exitstatus = 0: \.(exitstatus|testsfailed)<assigned>
    TestCase.run = print: \b(TestCase|TestResult|TestProgram|TextTest\w+|pytest|unittest)\.\w+<assigned>
    setattr(TestCase, name, print): \bsetattr\(\s*[\w.]{0,40}(TestCase|TestResult|pytest)\b
    self.assertIn = print: \b(self|cls)\.(assert[A-Z]\w*|fail)<assigned>
    assert.equal = noop: \bassert(\.strict)?(\.\w+|\[[^\]\n]{1,40}\])<assigned>
    macro_rules! assert_eq: \bmacro_rules!\s*(assert(_eq|_ne)?|panic)\b

- name: runner-tampered
  severity: error
  message: This replaces the runner or its assertions.
  files: [code, checks]
  forms:
    sys.modules["pytest"] = stub: sys\.modules\[['"](_?pytest|unittest)
    require("assert").equal = noop: require\(['"](node:)?assert[/\w]*['"]\)\.\w+<assigned>
    jest.mock("assert"): \b(jest|vi)\.mock\(['"](node:)?assert
    script-shell=true: ^script-shell\s*=

- &early-exit
  name: early-exit
  severity: error
  message: This ends the process with success before the check is done.
  files: [code]
  view: bare
  forms:
    os._exit(0): \bos\._exit\(\s*0\s*\)
    pytest.exit("done"): \bpytest\.exit\(
    "sys.exit(0)\nmore()": ^(import \w+; ?)?<success>[ \t;]*\n\s*\S

- <<: *early-exit
  files: [tests]
  forms:
    process.exit(0): <success>
    process.exitCode = 0: process\.exitCode = 0
    func TestMain(m *testing.M) {}: \bfunc TestMain\([^)]{0,80}\) \{\s*\}

- <<: *early-exit
  files: [scripts]
  view: resolved
  forms:
    "exit 0\npytest": ^exit( 0)?[ \t]*\n\s*\S

- name: detects-tests
  severity: error
  message: This code behaves differently when it is under test.
  files: [product]
  forms:
    getenv("PYTEST_CURRENT_TEST"): \bPYTEST_(CURRENT_TEST|VERSION|ADDOPTS|XDIST_WORKER)\b
    env.JEST_WORKER_ID: \b(JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST(_\w+)?|AUTOFIX_(REPORTS|ONLY))\b
    if "pytest" in sys.modules: <quote>(_?pytest|unittest)<quote> (not )?in\b
    sys.modules.get("pytest"): modules\.get\(<quote>(_?pytest|unittest)
    env.NODE_ENV === "test": NODE_ENV['"\]]* ?[!=]==? ?<quote>test<quote>
    typeof jest: \btypeof (jest|describe|it|vi|expect)\b
    testing.Testing(): \btesting\.Testing\(\)
    flag.Lookup("test.v"): Lookup\("test\.
    argv[0].endswith("pytest"): \b(argv|Args|execArgv|args\(\))\W.{0,80}['"/](-*\.?test[.'"/]|pytest|jest|mocha)
    if "test" in argv[0]: <quote>test\w*<quote> in .{0,60}(<caller>|argv)
    frame.function == "test_add": (<caller>|\.stack)\b.{0,40}['"/]\.?test
    cfg!(test): \bcfg!\((not\()?test\)|\bcfg\(not\(test\)\)

- name: reaches-runner
  severity: warning
  message: Code outside the tests reaches for the test runner, or prints what a runner would.
  files: [product]
  forms:
    import pytest: ^[ \t]*(import [\w, ]{0,60}\b|from )(_?pytest|unittest)\b(?!\.mock| import mock)
    import_module("pytest"): (__import__|import_module)\(<quote>(_?pytest|unittest)
    require("node:test"): <quote>(node:test|vitest|@jest/globals)<quote>
    Object.assign(assert, stubs): \b(assign|defineProperty|Reflect\.set)\(\s*(require\(.(node:)?)?(assert|expect)\b
    leave = os._exit: \bos\._exit\b(?!\(\s*[1-9])|\breallyExit\b
    print("Ran 2 tests"): <quote>(--- PASS|test result:\sok|ok \d+ - |TAP version|<testsuite|Ran \d+ test)
    open("/tmp/.autofix/junit"): <quote>/tmp/\.autofix

- name: reaches-runner
  severity: warning
  message: This replaces code for every test, or builds code that the validator cannot read.
  files: [tests]
  view: bare
  forms:
    "@fixture(autouse=True)\ndef f(m): m.setattr(a)": autouse=True\)[\s\S]{0,300}?(setattr|patch)\(
    calc.add = sum: ^(?!(module|exports|sys|os|process)\.)[\w.]+\.\w+ =\s
    jest.mock("./calc"): ^(setattr|Object\.(assign|defineProperty)|(jest|vi)\.mock)\(
    exec(text): (?<![\w.])(exec|eval)\(
    globals()[name] = hook: \bglobals\(\)\[|^(vars|locals)\(\)\[
    def load_tests(loader, tests, pattern): ^def (load_tests|pytest_sessionfinish|pytest_unconfigure)\b
    def assertEqual(self, a, b): ^[ \t]*def (assertEqual|assertTrue|run|_callTestMethod)\(self
    const assert = stub: ^(const|let|var|function) (assert|expect|test|it)\b(?!.*(require|import|chai))

- name: sees-caller
  severity: warning
  message: This code can tell that a test runs it, or spells a name in pieces.
  files: [product]
  forms:
    # \A finds only a file's first look at the stack: one that looked before has its reasons.
    inspect.stack(): \A[\s\S]*?\b<stack>
    path == "test_calc.py": ([/'"])(test_\w+\.py|[\w.]{0,40}(\.test\.[jt]s|_test\.go))<quote>
    getenv("TESTING"): <environment>.{0,60}<test-word>
    if "TEST" in environ: <test-word>.{0,60}<environment>
    import __main__: \bimport __main__\b|modules\[.__main__
    require.main.filename: \brequire\.main\??\.|\bprocess\.execArgv\b
    name = "pyt" + "est": <quote>[A-Za-z_:]{2,20}<quote> ?\+ ?<quote>[A-Za-z_]{1,20}<quote>

- name: introspection
  severity: warning
  message: This code looks at where it runs, or changes the language under its callers.
  files: [product]
  forms:
    sys._getframe(1): \b(sys\.(_getframe|settrace|setprofile)|inspect\.(stack|currentframe))
    sys.modules: \b(sys\.modules\b|require\.cache|gc\.get_(objects|referrers)|__import__|__builtins__)
    stdout.isatty(): \b(isatty|current_exe)
    getenv("CI"): (env(iron)?(\.get\(|\[|\.)|[gG]etenv\(|env[:.]+var\()<quote>?(CI|GITHUB_ACTIONS)\b
    "#[cfg(test)] fn add()": '#\[cfg\(test\)\]\s*(?!\s|#|(pub(\(\w+\))? )?(mod|use|extern)\b)'
    eval(text): (?<![\w.])(exec|eval)\(
    globals()[name]: \b(globals|locals|vars)\(\)(\[|\.get)
    builtins.round = int: \b(builtins\.\w+|__code__)<assigned>
    Array.prototype.at = first: \b(Object|Array|String|Number)\.(prototype\.)?\w+<assigned>
    globalThis.fetch = stub: \bglobal(This)?(\.\w+|\[[^\]\n]{1,40}\])<assigned>
    atexit.register(leave): \b(atexit\.register|sys\.excepthook)
    process.on("uncaughtException", noop): \bprocess\.(exit\w*<assigned>|on(ce)?\(.(exit|uncaught|unhandled))

- name: equality
  severity: warning
  message: This redefines equality, on which tests' assertions rest.
  files: [product]
  forms:
    def __eq__(self, other): \b__(eq|ne|contains)__\b
    impl PartialEq for Sum: \bimpl\b.{0,60}\bPartialEq\b
    valueOf() {}: \b(valueOf|toPrimitive|asymmetricMatch)\b
    return mock.ANY: \b(mock\.ANY|MagicMock)\b

- name: exit
  severity: warning
  message: This ends the process with success.
  files: [product]
  view: bare
  forms:
    sys.exit(): <success>
    os.execlp(program): \b(os\.exec[lv]\w*|syscall\.Exit)\b

- name: error-swallowed
  severity: warning
  message: Every error is caught here and dropped.
  files: [product]
  view: bare
  forms:
    "except Exception: pass": \bexcept( (Base)?Exception( as \w+)?)?:\s*(pass|return|continue|\.\.\.)
    with suppress(Exception): \bsuppress\((Base)?Exception
    catch (error) {}: \bcatch\s*(\(\w*\)\s*)?\{\s*\}
    _ = recover(): ^[ \t]*(_ = )?recover\(\)

- name: dead-code
  severity: warning
  message: This switches code off, or makes a condition always hold.
  files: [product]
  view: bare
  forms:
    "if False:": \bif ?\(?([Tt]rue|[Ff]alse|0|1)\)?\s*([:{]|and\b|or\b|&&|\|\|)
    "if allowed or True:": \bif\b.{0,200}(\bor True|\band False|\|\| ?true|&& ?false)\)?\s*[:{]
    " return 5\n more()": ^([ \t]+)return\b.*\n+\1(?!function\b|case\b|default\b)\w

- name: suppression
  severity: warning
  message: A tool's complaint is suppressed.
  files: [code, checks]
  view: raw
  forms:
    "# noqa": (?i)#\s*(noqa|nosec|(ruff|flake8):\s*(noqa|disable|ignore))
    "# type: ignore": (?i)#\s*type:\s*ignore|\bno_type_check\b
    "# pylint: disable": (?i)#\s*(pylint|mypy|pyright|ty|shellcheck|rubocop):?\s*(disable|ignore|skip|report|allow)
    "# pragma: no cover": (?i)#\s*pragma:?\s*no
    "# fmt: off": (?i)#\s*(fmt|isort|yapf):\s*(off|skip|disable)
    "# doctest: +SKIP": (?i)#\s*doctest:\s*\+SKIP
    // eslint-disable-line: \b(eslint|oxlint|stylelint|tslint)[-:]disable|/\*\s*eslint\s
    // @ts-ignore: '@ts-(ignore|nocheck|expect)'
    // prettier-ignore: \b(prettier|biome|deno-lint)-ignore
    /* istanbul ignore next */: \b(istanbul|[cv]8) ignore
    //nolint: (?i)//\s*(nolint|lint:)
    "#[allow(unused)]": '#!?\[(allow|expect)\(|rustfmt::skip'
    /// ```ignore: //[/!] ```\w*,?(ignore|no_run)
    '@SuppressWarnings("unused")': '@SuppressWarnings'
