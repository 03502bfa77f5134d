// Work items, timer callbacks and lockouts. tests/firmware/lockouts.c has their lengths.
import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "./programs.js";
import { capture, panelTest, SCRATCH } from "./support.js";

const ELF = join(ROOT, "build/firmware/lockouts.elf");
const TRACE = join(SCRATCH, "lockouts.ctf");
capture(ELF, TRACE);

const SCHEDULER_LANE_PX = 59; // under the states, the spans and locked interrupts

panelTest(
  "the overview leads to the longest lockout on the timeline",
  { args: [TRACE, "--elf", ELF] },
  async (viewer) => {
    const [longest] = await viewer.table("Lockouts");
    assert.equal(longest.Lockouts, "block_while_locked: scheduler locked");
    assert.match(longest.Longest, /^4\.0\d+ ms/);
    await viewer.click(longest.Longest, viewer.panel("Overview"));
    const tip = await viewer.tooltip(viewer.pointInRow("thread 4096", 0.5, SCHEDULER_LANE_PX));
    assert.equal(tip[0], longest.Lockouts);
  },
);
