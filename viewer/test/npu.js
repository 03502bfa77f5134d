// A model from Vela, in the NPU and Arena views. tests/e2e/vela_models.py has its figures.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { ROOT } from "./programs.js";
import { panelTest, SCRATCH, scratch, viewerTest } from "./support.js";

const [TRACE, MODEL, DATABASE] = execFileSync(
  "/usr/bin/python3",
  ["-B", "tests/e2e/vela_models.py", SCRATCH],
  { cwd: ROOT, env: { PYTHONPATH: "examples/demo" }, encoding: "utf8" },
).split("\n");

panelTest(
  "the NPU view has the operations, their sources and the CPU's share",
  { args: [TRACE, "--model", MODEL] },
  async (viewer) => {
    await viewer.go("model=npu");
    const facts = await viewer.facts("Model");
    assert.equal(facts.NPU, "Ethos-U55-128");
    assert.equal(facts.MACs, "16,896");
    assert.equal(facts["Their share of the time"], "25.0%");
    assert.match(await viewer.panel("Model").innerText(), /Left to the CPU: 1 LOGISTIC/);
    await viewer.drop(DATABASE);
    const rows = await viewer.table("NPU operations");
    assert.deepEqual(
      [rows[3].Operation, rows[3].Source, rows[3].Kernel],
      ["DEPTHWISE", "1 DepthwiseConv2DBias", "3×2, dilation 2×1"],
    );
  },
);

viewerTest(
  "the Arena view shows what each NPU operation touches",
  { args: [TRACE, "--model", MODEL, "--model", DATABASE] },
  async (viewer) => {
    await viewer.go("model=arena");
    assert.match(await viewer.panel("Model").innerText(), /offline plan\..*NPU's scratch tensor/s);
    const canvas = viewer.canvas("Tensor lifetimes");
    const { width } = await canvas.boundingBox();
    // The second of four operations, in the first of three layers.
    const across = (64 + ((width - 74) * 1.5) / 12) / width;
    const tip = await viewer.tooltip(viewer.point(canvas, across, -28));
    assert.deepEqual(tip.slice(0, 3), [
      "NPU operation 1 (CONV, for 0 Conv2DBias): output",
      "256 B",
      "At offset 0",
    ]);
  },
);

/** The same model for a U55 of half the size: the header has the logarithm of its MACs. */
function forSmallerNpu() {
  const bytes = readFileSync(MODEL);
  bytes[bytes.indexOf("COP1") + 8] -= 1;
  return scratch("smaller.tflite", bytes);
}

viewerTest(
  "a layer that was only altered is listed, and counts as no change",
  { args: [TRACE, "--model", MODEL, "--baseline", TRACE, "--old-model", forSmallerNpu()] },
  async (viewer) => {
    const text = await viewer.panel("Compare").innerText();
    assert.match(text, /No change in \d+ figures/);
    assert.match(text, /Altered layers.*npu Ethos-U55-64 → Ethos-U55-128/s);
  },
);
