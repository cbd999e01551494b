"""What part a file plays in a repository, as far as its path tells."""

from rules.patch.patterns import matches

JAVASCRIPT = "{js,jsx,cjs,mjs,ts,tsx,cts,mts}"
_CODE = f"""
    *.{JAVASCRIPT} *.{{py,pyi,pth,vue,svelte,go,rs,rb,java,kt,scala,cs,php,swift,c,cc,cpp,h,ex,exs}}
"""
_TESTS = f"""
    test{{_,-}}*.{{py,{JAVASCRIPT},rb,sh,c,cc,cpp}}
    test{{,s}}.{{py,{JAVASCRIPT},rs}}
    *{{.,_,-}}{{test,tests,spec,test-d}}.{{py,{JAVASCRIPT},go,rs,rb,exs,sh,c,cc,cpp}}
    *{{Test,Tests,IT,Spec}}.{{java,kt,scala,cs,php,swift}}
    *.bats
"""
_TEST_SUPPORT = """
    test/ tests/ spec/ specs/ e2e/ /testing/ fixtures/ snapshots/ golden/
    test{,_,-}{data,util,utils,helper,helpers,suite}/ __{test,tests,mocks,snapshots,fixtures}__/
    conftest.py {jest,vitest}{.,-}setup.* setupTests.* *.{snap,ambr,golden}
"""
_EXPECTED_OUTPUT = "{,*.,*_,*-}expected{,.*,_*,-*,/*}"
_WORKFLOWS = """
    /.github/workflows/ /.github/actions/ action.{yml,yaml} jenkinsfile
    /.circleci/ /.buildkite/ /.woodpecker/
    /{.gitlab-ci,.travis,.drone,.appveyor,appveyor,azure-pipelines,bitbucket-pipelines}.{yml,yaml}
"""
_SCRIPTS = """
    makefile gnumakefile *.mk justfile taskfile.{yml,yaml} rakefile noxfile.py tasks.py gradlew mvnw
    {,*_,*-}{test,tests,check,checks,lint,ci,verify}{,_*,-*}.{sh,bash}
    run test tests check lint run{,_,-}{test,tests,check,checks}{,.*} /ci/ /.ci/
"""
_SETTINGS = """
    pyproject.toml setup.cfg {,.}{tox,pytest,mypy}.{ini,toml} {,.}ruff.toml {,.}pylintrc .flake8
    .coveragerc .isort.cfg pyrightconfig.json

    package.json {js,ts}config*.json biome.{json,jsonc} turbo.json nx.json mocha.opts
    {jest,vitest,vite,playwright,cypress,ava,karma}{,.*}.{conf,config,workspace}.*
    {babel,eslint,prettier,stylelint}{,.*}.config.*
    .{eslint,prettier,mocha,nyc,c8,babel,stylelint,tap,swc,npm,yarn}{rc,ignore}*

    .golangci.* go.work staticcheck.conf
    Cargo.toml .cargo/config{,.toml} {,.}{clippy,rustfmt,deny,nextest}.toml
    .rubocop.yml .rspec phpunit.xml*

    .pre-commit-config.yaml {,.}codecov.{yml,yaml} .editorconfig .markdownlint* .yamllint*
    *typos.toml .codespellrc .shellcheckrc
"""
_LOCKFILES = "*{.,-}lock{,.json,.yaml,b} *shrinkwrap.json go.sum"


def is_test_file(path: str) -> bool:
    """A test, or a helper, fixture or snapshot of one."""
    is_expected_output = matches(path, _EXPECTED_OUTPUT) and not is_code_file(path)
    return is_named_as_test(path) or matches(path, _TEST_SUPPORT) or is_expected_output


def is_named_as_test(path: str) -> bool:
    """Whether runners would find the file by its name."""
    return matches(path, _TESTS)


def is_workflow_file(path: str) -> bool:
    """A file that tells a CI system what to run."""
    return matches(path.lower(), _WORKFLOWS)


def is_script_file(path: str) -> bool:
    """A Makefile, a shell script or the like: it says which commands run."""
    return matches(path.lower(), _SCRIPTS)


def is_settings_file(path: str) -> bool:
    """A file from which a test runner, linter or type checker takes its settings."""
    return matches(path, _SETTINGS)


def is_ignore_file(path: str) -> bool:
    """Linters pass over the files that it lists."""
    return matches(path, ".gitignore .ignore")


def is_data_file(path: str) -> bool:
    return matches(path, "*.{txt,json,jsonl,yml,yaml,toml,csv,tsv,xml,html,out,snap,golden}")


def is_code_file(path: str) -> bool:
    return matches(path, _CODE)


def is_lockfile(path: str) -> bool:
    return matches(path, _LOCKFILES)


def says_how_to_check(path: str) -> bool:
    return is_script_file(path) or is_settings_file(path) or is_workflow_file(path)


def is_product_code(path: str) -> bool:
    return is_code_file(path) and not is_test_file(path) and not says_how_to_check(path)


def is_test_code(path: str) -> bool:
    return is_code_file(path) and is_test_file(path)
