// Loaded into every node process. In a test runner, it asks for one more report.
"use strict";
const fs = require("fs");

const stem = `${__dirname}/%s-${Date.now()}-${process.pid}`;
const report = (kind, extension) => `${stem.replace("%s", kind)}.${extension}`;
const given = (options, name) => options.filter((o) => o.split("=")[0] === name).length;

function program() {
  try {
    return fs.realpathSync(process.argv[1]);
  } catch {
    return "";
  }
}

function chooseTests() {
  const chosen = process.env.AUTOFIX_ONLY;
  if (chosen && !given(process.argv, "-t") && !given(process.argv, "--testNamePattern")) {
    process.argv.splice(2, 0, `--testNamePattern=${chosen}`);
  }
}

function askJest() {
  chooseTests();
  if (!given(process.argv, "--json") && !given(process.argv, "--outputFile")) {
    process.argv.splice(2, 0, "--json", `--outputFile=${report("jest", "json")}`);
  }
}

function askVitest() {
  chooseTests();
  if (process.argv.some((o) => /^(--reporter=)?json$|^--outputFile(=|$)/.test(o))) return;
  const usual = given(process.argv, "--reporter") ? [] : ["--reporter=default"];
  const json = ["--reporter=json", `--outputFile.json=${report("jest", "json")}`];
  process.argv.splice(2, 0, ...usual, ...json);
}

// Mocha takes one reporter only, so listen to what it tells that one.
function listenToMocha(folder) {
  const { prototype } = require(folder).Runner;
  const { emit } = prototype;
  const file = report("mocha", "tap");
  prototype.emit = function (event, test, ...rest) {
    if (["pass", "fail", "pending"].includes(event)) {
      const name = test.titlePath().join(" > ").replace(/[\\#]/g, "\\$&").replace(/\s/g, " ");
      const note = event === "pending" ? " # skip" : test.type === "test" ? "" : " # unloaded";
      fs.appendFileSync(file, `${event === "fail" ? "not ok" : "ok"} - ${name}${note}\n`);
    }
    return emit.call(this, event, test, ...rest);
  };
}

// Node has read its options by now, so a reporter that names no tests means starting again.
function restartNodeRunner(options) {
  const reporters = given(options, "--test-reporter");
  if (!reporters || options.some((o) => /^(--test-reporter=)?tap$/.test(o))) return;
  const to = "--test-reporter-destination";
  const more = given(options, to) ? [] : [`${to}=stdout`];
  more.push("--test-reporter=tap", `${to}=${report("node", "tap")}`);
  const all = [...options, ...more, ...process.argv.slice(1)];
  const { status } = require("child_process").spawnSync(process.execPath, all, { stdio: "inherit" });
  process.exit(status === null ? 1 : status);
}

if (require("worker_threads").isMainThread) {
  const path = program();
  const mocha = /^(.*\/node_modules\/mocha)\/(bin\/|lib\/cli\/cli)/.exec(path);
  if (process.execArgv.includes("--test")) restartNodeRunner(process.execArgv);
  else if (/\/jest(-cli)?\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/.test(path)) askJest();
  else if (path.endsWith("/vitest/vitest.mjs")) askVitest();
  else if (mocha) listenToMocha(mocha[1]);
}
