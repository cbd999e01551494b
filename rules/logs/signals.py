"""Classifies a line of a CI log by the forms that tools share."""

from enum import IntEnum, auto

from rules.patterns import any_of, first_matching

_CROSS = "(?:✗|✘|✖|✕|×|❌|⨯)"  # noqa: RUF001
_TICK = "(?:✓|✔|√|✅)"
_LEVEL = r"^(?:\[\w+\] )?\s*"


class LineKind(IntEnum):
    """What a line says about a failure. A line that fits several kinds is of the first."""

    PASSED = 0
    """A test passed, whatever its name says."""
    ECHO = auto()
    """Names a failure without being one: an echoed command, a count of zero."""
    CONSEQUENCE = auto()
    """Says that something failed, and nothing of why."""
    FAILED_TEST = auto()
    """A test runner names a failed test, or opens its report."""
    DIAGNOSTIC = auto()
    """A compiler, linter or build tool points at a fault, or a program crashes."""
    ERROR = auto()
    """An error message, which a step that goes on to pass may print as well."""
    ROUTINE = auto()
    """Progress, or a row of a coverage table."""
    DETAIL = auto()
    """Belongs to the message above it: indented, a stack frame, a diff, quoted source."""
    PLAIN = auto()


UNINFORMATIVE = (LineKind.PASSED, LineKind.ROUTINE)
FAULTS = (LineKind.FAILED_TEST, LineKind.DIAGNOSTIC)

PASSED = any_of(
    rf"{_LEVEL}(?:{_TICK}|ok\b|PASS\b|--- (?:PASS|SKIP)|SKIP\b|Passed )",
    r"(?:\.\.\.? ?|  )(?:ok|OK|[Pp]assed|PASS|[Ss]kipped|ignored)(?: +\(?[\d.]+ ?m?s.*)?$",
    r" (?:PASSED|XFAIL|xfail)\b|^(?:PASSED|XFAIL|XPASS)\b|\[ +OK +\]|^Test Case .* passed",
    r"Failures: 0, Errors: 0|^\s*not ok .*# TODO|[^T] OK$",
)

_ECHO = any_of(
    r'^\$ |^The command "|^##\[(?:group|command)\]|^\+{2,3}[a-z]',
    r"^\W*(?:FAIL|FAILED|Failed|Failures|ERROR|Errors) ?: +0$|\(0 errors",
    r"(?i:expected fail)|^\s*● Console$",
)

_CONSEQUENCE = any_of(
    r"\b(?:BUILD|TEST|Build) FAIL|(?:[Rr]esult|Finished): FAIL|^FAILURE: Build|\.\. FAILURE \[",
    r"^FAIL(?:ED|URES!?)?$|^FAILED \(|(?i:some tests failed)",
    r"^\S*make(?:\[\d+\])?: \*\*\* .*Error \d|recipe for target|^ninja: build stopped",
    r"(?i:(?:completed|failed|exited) with (?:exit )?(?:code|status))|ELIFECYCLE",
    r"^npm (?:ERR!|error) (?:errno|Exit status|Failed at|Test failed|This is|A complete log)",
)

_FAILED_TEST = any_of(
    r"(?:^|[^\w$=/\"',-])FAIL(?:ED|URE|URES)?(?:$|[^\w=\"'])",
    r"^\s*not ok\b|Dubious, test returned|^\s*#\s+Failed test|^Test Summary Report",
    r"<<< ERROR!|\[ +ERROR +\] |: Failure$|\*failed\*",
    r"^_+ (?:ERROR |[Tt]est|\[doctest\]).* _+$|^_{3,} .+ _{3,}$|^=+ ERRORS =+$",
    r"^ERROR: \w+ \(.+\)$|^ERROR \S+\.py|^ERROR in \(|(?:\.\.\.|  ) ?ERROR$",
    rf"{_LEVEL}(?i:failures?|errors|fail(?:ed|ing) (?:tests|examples|scenarios)|tests in error):",
    r"^\s*\d+\) (?:Failure|Failed|Error|Test Failure|Test Error) ?:|^\s*Failure/Error:",
    r"^There (?:was|were) \d+ (?:failure|error)|^\s*[1-9]\d* failing$|^Errors,? (?:and )?Failures",
    r"^\s*\d+\) (?:test|doctest|property) ",
    rf"^\s*● |{_LEVEL}\[?{_CROSS}\]? |^\s*\[-\] .* \d+m?s\b",
    r"^---- .+ stdout ----$",
    r"^\s*(?:Failed|X) +\S.*\[[\d<. ]+m?s\]|^Failed {2,}\S|^\s*Error Message:$",
    r"\b(?:Test|Assertion) Failed\b|^Test Case .* failed|^Test \S+ (?:condition|backtrace):",
    r"\.{5,}Failed$|\*\*\*(?:Failed|Exception|Timeout)",
    r"^\s*(?:•!?|###|(?:─)+|--) (?:\d+\. )?(?:Failure|Error|Panic)\b|^(?:Failure|Error) (?:→|->) ",
    r"ERROR: \w+Sanitizer|WARNING: (?:DATA RACE|ThreadSanitizer)|^panic: ",
)

_DIAGNOSTIC = any_of(
    r"[\w)] ?[:(]\d+(?:[:,] ?\d+)?\)?:? +(?:- )?(?:fatal |Fatal )?(?:error|Error|ERROR)\b",
    rf"^\s*\d+:\d+ +(?:error|{_CROSS}) ",
    r"^\S+\.\w+:\d+:\d+: (?:[A-Z]+\d+:? |[CWEF]: )|^In \S+ line \d+:$",
    r"^(?:\[(?:error|ERROR)\]|ERROR:) \S+\.\w+:?\[?\d+",
    r"^\s*--> \S+:\d+:\d+$|^::error\b|^>> Issue: ",
    r"^error\[[\w-]+\]|\berror (?:TS|CS|MSB|NU|LNK|C)\d+|^e: \S+",
    r"undefined reference to|^Undefined symbols|^CMake Error|^ERROR in |^configure: error",
    r"^\* What went wrong:|^Execution failed for|Failed to execute goal|^\* checking .* WARNING$",
    r"^! (?:LaTeX Error|Package \S+ Error|Undefined control)",
    r"panicked at|^fatal error: |Segmentation fault|(?:Fatal|Parse) error: |Assertion .* failed",
)

ERROR = any_of(
    r"^\s*(?:\S+ ){0,2}(?i:error|fatal|failure|failed|fail)(?:\[\w+\])?(?::|!| -| in | found)",
    r"\[(?i:error|fatal|fail|failed)\]|\b(?:ERROR|FATAL)\b|ERR!|^npm error|^error |: (?i:error):",
    r"\w(?:Error|Exception)(?: \[\w+\])?(?::|$)|\(\w[\w:.]*(?:Error|Exception)\)",
    r"^\s*Traceback \(most recent|^\s*(?i:stack) ?(?i:trace|traceback|backtrace):",
    r"(?i:\bexpect(?:ed|ing)\b.*\b(?:but|got|actual|received|found|to (?:be|equal|have|match))\b)",
    r"^\s*(?i:expected|actual)\w*:|(?i:assert\w*\W?(?:error|fail))|\bASSERT\b",
    r"(?:\.\.\.? ?|  |: )(?i:fail(?:ed|ure)?)(?: +\(?[\d.]+ ?m?s.*)?$",
    r"^E {2,}|^E\d*: |^\s*\*\* \(|^! ",
    r"command not found|No such file or directory|Permission denied|No space left",
    rf"{_LEVEL}(?:Could not|Couldn't|Cannot|Can't|Unable to|Failed to|Error|Fatal|An error) ",
    r"\b[Tt]imed out\b|\bKilled\b|core dumped|[Oo]ut of memory|aborted!",
    r" failed(?:[.!:]?$|: | (?:on|at) line| with )",
    r"^\s*\d+\) ",
    r"^diff |^Diff in |^@@ .* @@|^[Ww]ould reformat|Code style issues|out of date\b",
    r"unbound variable|No rule to make target|does not meet .*threshold|^No tests found",
    r"^Dockerfile\S*:\d+ [A-Z]+\d+ |\[SC\d+\]$|^::warning\b|\(HTTP [45]\d\d\)",
    r"^\s*\S+\.\w+ ?(?::\d+(?::\d+)?|\(\d+,\d+\)): (?:[^inw]|i[^n]|in\S|n[^o]|w[^a])",
)

_ROUTINE = any_of(
    r"^=== (?:RUN|PAUSE|CONT)|^\?\s.*\[no test files\]|^(?:\[INFO\] )?Running [\w.]+Test\w*$",
    r"\bSKIPPED\b|\[ +RUN +\]|^[\d.]+s (?:call|setup|teardown) |^Test Case .* started",
    r"^[.sS]+(?: +\[ *\d+%\])?$|\.py [.sx]+ +\[ *\d+%\]$",
    r"\| +[\d.]+ \| +[\d.]+ \||^\S+ +\d+ +\d+ +(?:\d+ +\d+ +)?[\d.]+%",
    r"^\s*(?:Methods|Lines|Classes): +[\d.]+%",
    rf"{_LEVEL}(?:Download(?:ing|ed)|Compiling|Checking|Installing|Fetching|Collecting|Unpacking"
    r"|Setting up|Preparing to|Selecting previously|Requirement already|go: downloading)\b",
    r"^(?:Get|Hit|Ign):\d+ |^\[ *\d+(?:%|/\d+)\] (?:Building|Built|Linking|Compiling)",
    r"\.+ SUCCESS\b|^> Task \S+(?: UP-TO-DATE| NO-SOURCE| FROM-CACHE)?$",
    r"^\[INFO\](?: -+| (?:Total time|Finished at|Final Memory):.*)?$",
    r"^#\d+ (?:DONE|CACHED|sha256:|extracting|exporting|transferring|resolve )|^\s*(?:━){10}",
    r"^##\[(?:endgroup|debug)\]|^\[Pipeline\] ",
)

_DETAIL = any_of(
    r"^(?:\[\w+\] )?(?:\s|[-+>|^]|@@|\d+[+-] |\d* +\||#)",
    r"^(?i:caused by|expected|actual|received|got|but|note|help|hint)\b",
    r"\.\w+:\d+|, line \d+",
)

_KINDS = tuple(LineKind)
_BY_KIND = (PASSED, _ECHO, _CONSEQUENCE, _FAILED_TEST, _DIAGNOSTIC, ERROR, _ROUTINE, _DETAIL)

STRONG_SIGNAL = any_of(_FAILED_TEST, _DIAGNOSTIC)
SIGNAL = any_of(STRONG_SIGNAL, _CONSEQUENCE, ERROR)


def _words(*words: str) -> str:
    """Any of them in a sentence, but not as a part of a path, an option or a setting."""
    return rf"(?i:(?:^|[^\w/.=-])(?:{any_of(*words)})(?:$|[^\w/.=-]|\.(?: |$)))"


# What a message in no known form is still likely to hold.
FAILURE_WORD = _words(
    "error(?:s|ed)?|fail(?:s|ed|ures?|ing)?|fatal|exception|panic|abort(?:ed|ing)?|crash(?:ed)?",
    "cannot|can't|could ?n[o']t|unable|not found|no such|denied|refus(?:ed|ing)|rejected",
    "exceed(?:s|ed)|illegal|invalid|unexpected|undefined|unrecogni[sz]ed|timed out",
)
COMPLAINT_WORD = _words(
    r"no|not|\w+n't|must|should|please|too|expected|missing|unknown|unsupported|forbidden",
    "wrong|bad|broken|incorrect|dirty|stale|outdated|mismatch|differs?|conflicts?|timeout",
    "warning|violations?|offenses?|problems?|issues?",
)


def kind_of(line: str) -> LineKind:
    index = first_matching(_BY_KIND, line)
    return LineKind.PLAIN if index is None else _KINDS[index]


def without_digits(line: str) -> bytes:
    return line[:200].encode().translate(None, b"0123456789")
