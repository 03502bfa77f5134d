// A stream from the real ExecuTorch, of a model that tests/e2e/pte_writer.py writes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { ROOT } from "./programs.js";
import { fixture, panelTest, scratch } from "./support.js";

const MODEL = scratch(
  "net.pte",
  execFileSync("/usr/bin/python3", ["-B", "tests/e2e/pte_writer.py"], {
    cwd: ROOT,
    env: { PYTHONPATH: "examples/demo" },
  }),
);

panelTest(
  "a dropped .pte gives the graph, its backend and its plan",
  { args: [fixture("runtimes/executorch-methods.ctf")] },
  async (viewer) => {
    const text = () => viewer.panel("Model").innerText();
    await viewer.drop(MODEL);
    await viewer.go("model=graph");
    await viewer.panel("Model").getByLabel("Model").selectOption({ label: "net" });
    await viewer.settle();
    assert.match(await text(), /1 conv2d\n.*2 OffsetBackend\n/s);
    await viewer.click("Arena", viewer.panel("Model"));
    assert.match(await text(), /offline plan\. ExecuTorch follows it/);
  },
);

panelTest(
  "the Model panel opens on the model that ran longest, and any other can be chosen",
  { args: [fixture("runtimes/executorch-methods.ctf"), "--model", MODEL] },
  async (viewer) => {
    const panel = await viewer.tab("Model");
    const shown = () =>
      panel.getByLabel("Model").evaluate((list) => list.selectedOptions[0].textContent);
    assert.equal(await shown(), "net"); // the only method with a convolution
    await viewer.choose("Model", "net:broken"); // it ran first, and always fails
    await viewer.reload();
    assert.equal(await shown(), "net:broken");
    assert.match(await panel.innerText(), /3 failed/);
  },
);
