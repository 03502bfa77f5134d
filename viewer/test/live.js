import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertShows, DEMO_TRACE, report, SCRATCH, viewerTest } from "./support.js";

const SAVED = join(SCRATCH, "live.ctf");

viewerTest(
  "a live view joins late, pauses, survives a reset and saves",
  { args: ["-", "-o", SAVED] },
  async (viewer) => {
    const { page, server } = viewer;
    const boot = readFileSync(DEMO_TRACE);
    const late = boot.subarray(boot.length >> 2);
    const state = (text) => page.getByLabel("Live state").getByText(text).waitFor();
    await state("Waiting");

    server.child.stdin.write(late);
    await state("Live");
    await viewer.canvas("Timeline tracks").waitFor();
    await viewer.click("Pause");
    const paused = await viewer.facts("Overview");
    const saved = await page.getByText("saved to").textContent();

    server.child.stdin.write(boot);
    await page.getByText(saved).waitFor({ state: "detached" });
    await viewer.settle();
    assert.deepEqual(await viewer.facts("Overview"), paused);

    await viewer.click("Resume");
    server.child.stdin.end();
    await state("Ended");
    await viewer.settle();
    assert.ok(readFileSync(SAVED).equals(Buffer.concat([late, boot])));
    const health = await viewer.facts("Overview");
    assertShows(health.Boots, 2);
    assertShows(health.Events, report(SAVED).events);
    assert.ok((await viewer.colouredPixels(viewer.canvas("Timeline tracks"))) > 1000);
  },
);
