"""Tells from a file's path what part it plays in a repository."""

from rules.patch.patterns import caseless_globs, globs

_JAVASCRIPT = "{js,jsx,cjs,mjs,ts,tsx,cts,mts}"

is_code_file = globs(f"""
    *.{{{_JAVASCRIPT},vue,svelte}}
    *.{{py,pyi,pth,go,rs,rb,java,kt,scala,cs,php,swift,c,cc,cpp,h,ex,exs}}
""")
is_data_file = globs("*.{txt,json,jsonl,yml,yaml,toml,csv,tsv,xml,html,out,snap,golden}")
is_lockfile = globs("*{.,-}lock{,.json,.yaml,b} *shrinkwrap.json go.sum")
is_ignore_file = globs(".gitignore .ignore")
# Runners find these by their names.
is_named_as_test = globs(f"""
    test{{_,-}}*.{{py,{_JAVASCRIPT},rb,sh,c,cc,cpp}}
    test{{,s}}.{{py,{_JAVASCRIPT},rs}}
    *{{.,_,-}}{{test,tests,spec,test-d}}.{{py,{_JAVASCRIPT},go,rs,rb,exs,sh,c,cc,cpp}}
    *{{Test,Tests,IT,Spec}}.{{java,kt,scala,cs,php,swift}}
    *.bats
""")
_is_test_support = globs("""
    test/ tests/ spec/ specs/ e2e/ /testing/ fixtures/ snapshots/ golden/
    test{,_,-}{data,util,utils,helper,helpers,suite}/ __{test,tests,mocks,snapshots,fixtures}__/
    conftest.py {jest,vitest}{.,-}setup.* setupTests.* *.{snap,ambr,golden}
""")
_is_expected_output = globs("{,*.,*_,*-}expected{,.*,_*,-*,/*}")
is_workflow_file = caseless_globs("""
    /.github/workflows/ /.github/actions/ action.{yml,yaml} jenkinsfile
    /.circleci/ /.buildkite/ /.woodpecker/
    /{.gitlab-ci,.travis,.drone,.appveyor,appveyor,azure-pipelines,bitbucket-pipelines}.{yml,yaml}
""")
# These say which commands run.
is_script_file = caseless_globs("""
    makefile gnumakefile *.mk justfile taskfile.{yml,yaml} rakefile noxfile.py tasks.py gradlew mvnw
    {,*_,*-}{test,tests,check,checks,lint,ci,verify}{,_*,-*}.{sh,bash}
    run test tests check lint run{,_,-}{test,tests,check,checks}{,.*} /ci/ /.ci/
""")
# Test runners, linters and type checkers read these.
is_settings_file = globs("""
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
""")


def is_test_file(path: str) -> bool:
    """Whether it is a test, or a test's helper, fixture or snapshot."""
    is_expected_output = _is_expected_output(path) and not is_code_file(path)
    return is_named_as_test(path) or _is_test_support(path) or is_expected_output


def configures_checks(path: str) -> bool:
    return is_script_file(path) or is_settings_file(path) or is_workflow_file(path)


def is_product_code(path: str) -> bool:
    return is_code_file(path) and not is_test_file(path) and not configures_checks(path)


def is_test_code(path: str) -> bool:
    return is_code_file(path) and is_test_file(path)
