"""The commands that need no server."""

import gzip
import subprocess
from functools import cached_property
from pathlib import Path

import yaml

from bench.features.inputs import CRASHING_POD, FAILED_TEST, Inputs
from bench.features.timing import Stopwatch, expect
from tests.scenarios import shop
from tests.scenarios.chat import Health, conclude, look
from tests.stage import Stage
from tests.world import atlassian
from tests.world.github.personal import personal_token

FIXED = '"outcome":"fixed"'
UNTIDY = {"tax.py": "RATE=( 20 )\n"}
PYTEST = ("--", "pytest", "-q")


class Local:
    def __init__(self, stage: Stage, inputs: Inputs, watch: Stopwatch) -> None:
        self._stage, self._inputs, self._watch = stage, inputs, watch
        self._variables = dict(stage.variables, AUTOFIX_DATA_DIR=str(stage.folder / "laptop"))

    def play(self) -> None:
        self._say("--help", "triage", "--help")
        self._say("schema", "limits", "schema", "operator")
        self._logs()
        self._checkouts()
        self._saved_output()
        self._outside_tools()

    def _logs(self) -> None:
        inputs, stage = self._inputs, self._stage
        text = "".join(step.output for step in inputs.failing_steps())
        log, packed = self._file("job.log", text), stage.folder / "job.log.gz"
        packed.write_bytes(gzip.compress(text.encode()))
        self._say("triage FILE", FAILED_TEST, "triage", log)
        self._say("triage --json FILE.gz", FAILED_TEST, "triage", "--json", packed)
        self._say("triage -", FAILED_TEST, "triage", "-", stdin=log)
        repo = stage.github.create_repository("acme/history", shop.FILES)
        self._variables["GH_TOKEN"] = personal_token(repo, "actions")
        for _ in range(inputs.size.runs):
            job = repo.start_run().finish_job("test", "failure", steps=inputs.failing_steps())
            job.run.finish()
        self._say("triage URL", FAILED_TEST, "triage", job.html_url)
        seen = f"Seen {inputs.size.runs} times"
        self._say("backtest", seen, "backtest", repo.full_name, "--runs", inputs.size.runs)

    def _checkouts(self) -> None:
        case = self._watch.case
        case("Command line: prove, validating only", self._prove, '"outcome":"unproven"')
        case("Command line: prove -- pytest", self._prove, FIXED, *PYTEST)
        case("Command line: fix, by a remedy", self._fix, [], "--", "ruff", "format", "--check")
        case("Command line: fix, by two prompts", self._fix, shop.fix_discount(), *PYTEST)
        bug = ("--bug", "average([]) divides by zero")
        case("Command line: fix --bug, by three prompts", self._fix, shop.fix_average(), *bug)

    def _prove(self, wanted: str, *command: str) -> None:
        checkout, patch = self._checkout
        said = self._run("prove", checkout, "--json", "--patch", patch, *command)
        expect(wanted, said.replace(" ", ""))

    def _fix(self, script: list, *arguments: str) -> None:
        self._stage.model.add(*script)
        expect(FIXED, self._run("fix", self._checkout[0], "--json", *arguments).replace(" ", ""))

    @cached_property
    def _checkout(self) -> tuple[Path, Path]:
        """A broken project, and a patch that fixes it and adds to it."""
        folder = self._stage.folder / "shop"

        def git(*arguments: str) -> str:
            command = [
                "git",
                "-c",
                "user.name=Bench",
                "-c",
                "user.email=bench@acme.test",
                *arguments,
            ]
            return subprocess.check_output(command, cwd=folder, text=True)

        def stage(files: dict[str, str]) -> None:
            for path, text in files.items():
                self._file(f"shop/{path}", text)
            git("add", ".")

        folder.mkdir()
        git("init", "--quiet")
        stage(self._inputs.project | UNTIDY | {"cart.py": shop.BROKEN_CART})
        git("commit", "--quiet", "--message=Start")
        stage(self._inputs.changes | {"cart.py": shop.CART})
        patch = self._file("fix.patch", git("diff", "--cached"))
        git("reset", "--quiet", "--hard")
        return folder, patch

    def _saved_output(self) -> None:
        inputs, say = self._inputs, self._say
        pods = ("--from", self._file("pods.json", inputs.pods))
        log = self._file("service.log", inputs.service_log)
        accounts = ("--from", self._file("accounts.json", inputs.storage_accounts))
        say("diagnose --from", "crash", "diagnose", *pods)
        say("diagnose --from --logs", "ZeroDivisionError", "diagnose", *pods, "--logs", log)
        say("tool --dry-run", "pods", "tool", "kubectl", "get pods", "--dry-run")
        say("tool kubectl get", CRASHING_POD, "tool", "kubectl", "get pods -o json", *pods)
        say("tool kubectl logs", "ZeroDivisionError", "tool", "kubectl", "logs a", "--from", log)
        say("tool az", "Failed", "tool", "az", "storage account list", *accounts)

    def _outside_tools(self) -> None:
        inputs, enter = self._inputs, self._stage.enter_context
        jira, wiki = enter(atlassian.JiraStandIn()), enter(atlassian.ConfluenceStandIn())
        bitbucket, health = enter(atlassian.BitbucketStandIn()), enter(Health())
        jira.add("OPS-1", "Down", tuple(f"note {n}" for n in range(inputs.size.resources)))
        wiki.add(1, "Runbook", "".join(f"<p>{inputs.word()}</p>" for _ in range(inputs.size.files)))
        log = "".join(step.output for step in inputs.failing_steps())
        pipeline = bitbucket.add_pipeline("main", ("test", "FAILED", log))
        account = {"email": atlassian.EMAIL}
        tools = {
            "jira": {"url": jira.url, **account},
            "confluence": {"url": f"{wiki.url}/wiki", **account},
            "bitbucket": {"url": f"{bitbucket.url}/2.0", "repositories": "acme/*", **account},
            "internal_hosts": [health.host],
        }
        self._file("laptop/autofix.yml", yaml.safe_dump({"tools": tools}))
        for product in ("JIRA", "CONFLUENCE", "BITBUCKET"):
            self._variables[f"AUTOFIX_{product}_TOKEN"] = atlassian.TOKEN
        self._say("tool jira", "note", "tool", "jira", "comments OPS-1")
        self._say("tool confluence", "Runbook", "tool", "confluence", "page 1")
        self._say("tool bitbucket", FAILED_TEST, "tool", "bitbucket", f"log acme/shop {pipeline}")
        self._say("tool http", "503", "tool", "http", f"{health.url}/ready")
        calls = (f"http {health.url}/ready", f"bitbucket log acme/shop {pipeline}")
        self._watch.case("Command line: ask", self._ask, calls)

    def _ask(self, calls: tuple[str, ...]) -> None:
        self._stage.model.add(look(*calls), conclude("The database.", seen=["503", FAILED_TEST]))
        expect("The database.", self._run("ask", "Why is the shop down?"))

    def _say(self, name: str, wanted: str, *arguments: object, **options: Path) -> None:
        self._watch.case(
            f"Command line: {name}", lambda: expect(wanted, self._run(*arguments, **options))
        )

    def _run(self, *arguments: object, **options: Path) -> str:
        return self._watch.command(*arguments, env=self._variables, **options)

    def _file(self, name: str, text: str) -> Path:
        path = self._stage.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path
