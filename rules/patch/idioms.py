"""How tests check, skip and branch, in the usual languages and libraries."""

from rules.patch.patterns import any_of

ASSERTION = any_of(
    r"\b(?:_*|debug_|prop_)assert\w*",
    r"\b(?:raises|warns|should\w*|throw|raise|panic!)",
    r"\bfail(?:Now)?(?=\()",
    r"\b_*(?:check|verify|compare|ensure|must)\w*!?(?=\()",  # a helper's usual names
    r"\bexpect[A-Z_]\w*|\.expect",  # expectTypeOf, or supertest's .expect(200)
    r"\b\w*eq\w*!",  # a Rust macro
    r"\brequire(?=\.[A-Z])",  # testify
    r"\b[tb]\.(?:Error|Fatal|Fail)\w*",  # Go
    r"\bt\.(?:is|not|ok|true|false|throws|same|\w*[eE]qual)\w*",  # ava and tap
    r"(?<![\w.])(?:strict|deep|deepStrict)Equal(?=\()",  # imported from node:assert
    # expect(x) checks nothing until a matcher follows it.
    r"\)\s*\.(?:not|resolves|rejects|to|to(?:Be|Have|Match|Throw|Contain|\w*Equal|Satisfy)\w*)\b",
)

EXPECTS_ERROR = any_of(
    r"\b(?:raises|assertRaises\w*|throws|rejects|toThrow\w*)\b",
    r"\b(?:should_panic|is_err|unwrap_err)\b",
    r"\berr == nil\b|\bwantErr\b|\b(?:assert|require)\.(?:Error|Panics)\w*",
)

EXACT_COMPARISON = any_of(
    r"(?<!!)==",
    r"\bif .{0,200}?!=",  # Go: if got != want { fail }
    r"(?<![nN]ot)(?<!not\.to)(?<!notStrict)(?<!notDeep)[eE]qual",
    r"(?<!not)\.toBe\(",
    r"\bis (?!not)",
    r"_eq!|approx|[cC]lose|toMatch\w*Snapshot",
)

SKIP = any_of(
    # Python
    r"\b(?:mark|pytest)\.(?:skip|xfail|importorskip)",
    r"(?:@|\bunittest\.)(?:skip\w*|xfail|expectedFailure)\b",
    r"\b(?:SkipTest|skipTest|__test__|__unittest_skip__)",
    # JavaScript: it.skip, xit(), this.skip(), and test("name", { skip: true }, () => {})
    r"\b(?:it|test|describe|suite|context)(?:\.\w+)?\.(?:skip\w*|todo|failing|fails|fixme|runIf)",
    r"\bx(?:it|test|describe)\(",
    r"\b(?:this|t|ctx|context)\.(?:skip|todo)\(",
    r"[{,]\s*(?:skip|todo)\s*:(?!\s*false)[^{}\n]{1,80}\}\s*,\s*(?:async|function|\(|\w+\s*=>)",
    # Go, Rust and Java
    r"\b[tb]\.Skip\w*",
    r"#!?\[(?:ignore\b|should_panic|cfg_attr\(.{0,200}ignore)",
    r"@(?:Disabled\w*|Ignore)\b",
)

CANNOT_FAIL = any_of(
    # A constant is asserted.
    r"\bassert!?[ (]\s*(?:[Tt]rue|1|not False)\s*(?:[,)]|or\b|\|\||$)",
    r"\b(?:assertTrue|assert\.ok)\(\s*[Tt]rue\b",
    r"\b(?:assert|expect).{0,200}(?:\bor (?:True|1)\b|\|\| ?true\b)",
    r"""\bassert \(.{1,200}, ?(?:'[^'\n]*'|"[^"\n]*")\)$""",  # a tuple is always true
    # A value is compared with itself.
    r"\bassert (?P<left>[^\n=]{1,80}) == (?P=left)\s*$",
    r"\bassert(?:Equal|_eq!|\.\w*[eE]qual)\((?P<first>.{1,80}), ?(?P=first)\)",
    r"\bexpect\((?P<same>.{1,80})\)\.to(?:Be|\w*Equal)\((?P=same)\)",
    # A branch is never taken.
    r"\bif \(?(?:[Ff]alse|0)\b\)?\s*(?:[:{]|and\b|&&|assert|expect)",
    r"&& false\b",
)

_ANY_FAILURE = r"\b(?:AssertionError|Exception|BaseException)\b"
SWALLOWED_FAILURE = any_of(
    rf"\bexcept\b(?:[\w, (]{{1,80}}{_ANY_FAILURE}[^\n:]{{0,80}})?:\s*(?:pass|return|\.\.\.|print)",
    r"\bsuppress\([^)]{0,80}(?:AssertionError|Exception)",
    r"\bcatch\s*(?:\(\w*\)\s*)?\{\s*\}",
    r"_ = [\w:]*catch_unwind",
    # The assertion itself is expected to throw.
    r"[rR]aises\((?:AssertionError|\w*Exception\):\s*(?:self\.)?assert)",
    r"\b(?:throws|expect)\(\(\) =>[\s{]*(?:assert|expect)\b",
)

WAY_OUT = r"\b(?:return|try|catch)\b"

DETOUR = any_of(
    WAY_OUT,
    r"\b(?:if|for|while|continue|break|or)\b|&&|\|\|(?! *\{)|#\[cfg\b",  # a condition
    r"\b(?:lambda|def|function|yield|setTimeout|go func)\b|=>",  # code that may never run
    r"\b(?:suppress|recover|catch_unwind|flaky|retry|retries)\b",  # another chance
    r"\b(?:ANY|anything)\b",
    r"^[ \t]*@(?!.*(?:mark\.|patch|freeze|time|settings))",  # an unknown decorator
    r"\bassert [^=\n]{1,200}\), .*==",  # the comparison has become the message
)

_OUTSIDE_WORLD = r"time|date|clock|sleep|random|uuid|request|http|url|fetch|socket|env"
_MOCKING = r"setattr|patch(?:\.object)?|spyOn|stub|(?:jest|vi|t)\.mock(?:\.method)?"
MOCK_OF_OWN_CODE = rf"(?i)^(?!.*(?:{_OUTSIDE_WORLD})).{{0,200}}?\b(?:{_MOCKING})\("

IMPORT = r"^[ \t]*" + any_of(
    r"(?:from \S+ )?import \([^()]{0,2000}\)",  # Python and Go, over several lines
    r"import (?:type )?\{[^{}]{0,2000}\}.*",  # JavaScript, likewise
    r"(?:import\b|from \S+ import\b|use ).*",
    r"(?:const|let|var|,) [^=\n]{1,200}= require\(.*",
)
