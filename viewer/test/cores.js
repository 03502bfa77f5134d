// Traces of several cores, merged.
import assert from "node:assert/strict";
import { fixture, panelTest, report, viewerTest } from "./support.js";

const WHOLE = fixture("zephyr/periodic.ctf");
const WITH_GAPS = fixture("zephyr/overload.ctf");
const LONG_NAME = "the-application-core-of-the-first-board";

panelTest(
  "a gap says whose it is, and a long name stays in its row",
  { args: [WHOLE, WITH_GAPS, "--name", LONG_NAME, "--name", "net"] },
  async (viewer) => {
    assert.equal(report(WHOLE).gaps.length, 0);
    const overview = await viewer.tab("Overview");
    assert.match(await overview.getByLabel("Gaps").innerText(), /^Gap on net\/CPU at /);
    const name = viewer.panel("Timeline").getByText(`${LONG_NAME}/CPU`, { exact: true });
    assert.ok(await name.evaluate((span) => span.offsetHeight <= span.parentElement.offsetHeight));
  },
);

viewerTest(
  "many warnings leave the changes in sight",
  { args: [...Array(12).fill(WHOLE), "--baseline", WHOLE] },
  async (viewer) => {
    const compare = await viewer.tab("Compare");
    assert.ok(await viewer.isInSight(compare.locator("table tr").first()));
  },
);
