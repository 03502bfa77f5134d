// Jobs, flows, and the way from a missed deadline to its cause.
import assert from "node:assert/strict";
import { join } from "node:path";
import { anemo, QEMU, ROOT } from "./programs.js";
import { assertShows, named, panelTest, report, SCRATCH } from "./support.js";

const trace = join(SCRATCH, "deadlines.ctf");
const settings = [100, 1].flatMap((value, index) => [
  "-device",
  `loader,addr=${0x20300000 + 4 * index},data=${value},data-len=4`,
]);
const elf = join(ROOT, "build/firmware/deadlines.elf");
anemo(
  "capture",
  "-o",
  trace,
  "--",
  ...QEMU.split(" "),
  ...settings,
  "-serial",
  "stdio",
  "-kernel",
  elf,
);
const args = [trace, "--deadline", "control=8ms"];
const expected = report(...args);

panelTest("a missed deadline leads to its moment and its cause", { args }, async (viewer) => {
  const worst = named(expected.late_rounds, "control");
  const warning = viewer.panel("Overview").locator("li", { hasText: "control was late" });
  await viewer.click("Show", warning);
  const facts = await viewer.facts("Details");
  assertShows(facts.Took, worst.response_ns);
  assertShows(facts.Deadline, 8e6);
  const [part] = await viewer.table("Where its time went");
  assert.equal(part["Where its time went"], "hog cause");
  const [from, to] = await viewer.inAddress("view");
  assert.ok(from < worst.at_ns && worst.at_ns + worst.response_ns < to && to - from < 1e8);

  await viewer.tab("Timing");
  const [flow] = await viewer.table("Flows");
  assertShows(flow.Missed, expected.flows[0].misses);
  const plot = viewer.panel("Timing").locator("figure canvas").first();
  await plot.scrollIntoViewIfNeeded();
  await viewer.press("0");
  assert.ok((await viewer.colouredPixels(plot)) > 100);

  await viewer.go("view=20000000,60000000");
  const tip = await viewer.tooltip(viewer.pointInRow("window", 0.5, 10));
  assert.equal(tip[0], "window #0: in time");
  await viewer.clickAt(viewer.pointInRow("window", 0.5, 10));
  await viewer.reload();
  const stages = (await viewer.table("Hand-overs")).map((row) => row["Passed through"]);
  assert.deepEqual(stages, ["audio", "features", "inference"]);
});
