// What a trace holds beside its spans is all shown: totals, gaps, leaks and the console.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { assertShows, fixture, named, report, viewerTest } from "./support.js";

const [TOTALS, OVERLOAD, LEAKING] = ["totals", "overload", "demo-smp"].map((name) =>
  fixture(`zephyr/${name}.ctf`),
);

async function checkTotals(viewer) {
  const truth = report(TOTALS).function_totals;
  const rows = await viewer.table("Function totals");
  assert.equal(rows.length, truth.length);
  for (const row of rows) {
    const totals = named(truth, row["Function totals"]);
    assertShows(row.Count, totals.count);
    assertShows(row.Cpu, totals.cpu_ns);
    assertShows(row.Self, totals.self_ns);
  }
  await viewer.search(truth[1].name);
  assertShows((await viewer.facts("Details")).Count, truth[1].count);
}

async function checkShell(viewer) {
  assert.ok(readFileSync(TOTALS).includes("\x1b[1;32m"));
  await viewer.tab("Log");
  const text = (await viewer.table("Log")).map((row) => row.Text).join("\n");
  assert.match(text, /^\[00:00:00.030,000\] <inf> app: log 0\nuart:~\$ stdout 5 /m);
  assert.ok(!text.includes("\x1b") && !/\[[\d;]*[mDJ]/.test(text), text);
}

async function checkGaps(viewer) {
  const listed = viewer.page.getByRole("list", { name: "Gaps" }).locator("li");
  assert.equal(await listed.count(), 3);
  await viewer.click("13 more gaps");
  const { gaps } = report(OVERLOAD);
  const texts = await listed.allTextContents();
  assert.equal(texts.length, 16);
  for (const [index, text] of texts.entries())
    assertShows(/at (.*):/.exec(text)[1], gaps[index].start_ns);
}

async function checkLeakAndCuts(viewer) {
  assertShows((await viewer.facts("Overview"))["Cut spans"], 3);
  assert.match(await viewer.panel("Overview").textContent(), /leave out 3 incomplete spans/);
  await viewer.tab("Memory");
  const names = (await viewer.table("Memory regions")).map((row) => row.Region);
  const labelled = (label) => names.filter((name) => name.endsWith(label));
  assert.deepEqual(labelled("leaking?"), ["0x80019808 k_heap leaking?"]);
  assert.deepEqual(labelled("nearly full"), ["demo_leaker stack nearly full"]);
}

viewerTest("totals, a shell, all gaps and a leak are shown", { args: [TOTALS] }, async (viewer) => {
  await checkTotals(viewer);
  await checkShell(viewer);
  await viewer.drop(OVERLOAD);
  await checkGaps(viewer);
  await viewer.drop(LEAKING);
  await checkLeakAndCuts(viewer);
});

const LOAD_LANE_PX = 25;
const FAULTED = fixture("zephyr/fast-loop-fault.ctf");

viewerTest(
  "a crash heads the overview, and summed time is load",
  { args: [FAULTED] },
  async (viewer) => {
    const truth = report(FAULTED);
    const control = (await viewer.table("Heaviest threads")).find(
      (row) => row.Threads === "control",
    );
    assertShows(control.Cpu, named(truth.threads, "control").cpu_ns);
    assert.match(
      await viewer.panel("Overview").textContent(),
      /^bus fault in thread main.*CPU budget ran short/s,
    );

    const [tip] = await viewer.tooltip(viewer.pointInRow("control", 0.5, LOAD_LANE_PX));
    const [, share] = /control: ([\d.]+)% summed/.exec(tip);
    assert.ok(Math.abs(share / 100 - named(truth.threads, "control").cpu_share) < 0.01, share);

    await viewer.click("Show", viewer.page.getByRole("list", { name: "Crashes" }));
    const [from, to] = await viewer.inAddress("view");
    assert.ok(from < truth.crashes[0].at_ns && truth.crashes[0].at_ns <= to && to - from < 1e9);
  },
);

const [DEADLOCK, LEAKS] = ["deadlock.ctf", "leaks.ctf.gz"].map((name) => fixture(`zephyr/${name}`));

async function checkDeadlock(viewer) {
  const [truth] = report(DEADLOCK).deadlocks;
  const text = await viewer.panel("Overview").textContent();
  assert.match(text, /^Deadlock of 2 threads.*sensor waits for \w+, which config holds/s);
  await viewer.click("Show", viewer.page.getByRole("list", { name: "Deadlocks" }));
  const [from, to] = await viewer.inAddress("view");
  assert.ok(from < truth.at_ns && truth.at_ns <= to && to - from < 1e8);
  await viewer.tab("Threads");
  const [first] = await viewer.table("Still blocked");
  assert.deepEqual([first.Thread, first["Held by"]], ["config deadlock", "sensor"]);
}

async function checkAllocations(viewer) {
  await viewer.tab("Memory");
  const rows = await viewer.table("Allocations");
  const leaks = rows.map((row) => row["Allocated by"].endsWith("leaking?"));
  assert.deepEqual(leaks, [true, true, false]);
  for (const [index, size] of [64, 48, 0].entries()) assertShows(rows[index].Held, 200 * size);
}

viewerTest("a deadlock and the callers that leak", { args: [DEADLOCK] }, async (viewer) => {
  await checkDeadlock(viewer);
  await viewer.drop(LEAKS);
  await checkAllocations(viewer);
});
