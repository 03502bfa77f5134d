// One window goes through a day's work, so these tests run in order.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { anemo, launchBrowser, QEMU, ROOT } from "../../../viewer/test/programs.js";
import { startCodeServer } from "./code-server.mjs";
import { THEME_SETTINGS, until, Window } from "./window.mjs";
import {
  firmware,
  freePort,
  furnish,
  installProgram,
  inWorkspace,
  PROGRAM,
  plugIn,
  processes,
  read,
  recordLinux,
  report,
  SCRATCH,
  startSerialTarget,
  startTarget,
  WORKSPACE,
} from "./workspace.mjs";

furnish();
const canRecord = recordLinux();
const server = await startCodeServer(join(SCRATCH, "home"), {
  "anemo.path": PROGRAM,
  ...THEME_SETTINGS,
});
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
const window = new Window(page);
let hasFailed = false;

after(async () => {
  await browser.close();
  await server.stop();
  rmSync(SCRATCH, { recursive: true, maxRetries: 5 });
});

function step(name, body) {
  test(name, async (context) => {
    if (hasFailed) return context.skip("an earlier step failed");
    try {
      await body(context);
      assert.deepEqual(window.violations, []);
    } catch (error) {
      hasFailed = true;
      await page.screenshot({ path: join(ROOT, "build/vscode-failure.png") });
      throw error;
    }
  });
}

const click = (frame, name) => frame.getByRole("button", { name, exact: true }).first().click();
const field = (frame, label) => frame.getByLabel(label, { exact: true });
const fact = (frame, name) => frame.locator(`dt:text-is("${name}") + dd`).first();
const figure = async (frame, name) =>
  Number((await fact(frame, name).textContent()).replaceAll(",", ""));
const tab = (viewer, title) => viewer.locator(".dv-tab").getByText(title, { exact: true }).click();
const capturePanel = () => window.webview("[data-page=capture] form");
const state = (panel, text) => panel.locator("output").getByText(text).waitFor();
const links = (panel) => panel.getByLabel("Files").getByRole("button").allTextContents();
const noneRuns = (command) => until(`anemo ${command} to end`, () => !processes(command).length);

async function exportAs(viewer, item, name) {
  await click(viewer, "Export");
  await viewer.getByText(item).click();
  const box = page.locator(".quick-input-widget input");
  await until("the save dialog", async () => (await box.inputValue()) === inWorkspace(name));
  await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await until(name, () => existsSync(inWorkspace(name)) && read(name));
}

step("a trace waits for trust and for the program, and then opens", async () => {
  await page.goto(`${server.url}?folder=${WORKSPACE}`);
  await page.getByRole("tab", { name: "Anemo" }).waitFor();
  await window.open("demo.ctf");
  const untrusted = await window.webview(".alert", "until you trust");
  await window.photograph("untrusted");
  await click(untrusted, "Manage Workspace Trust");
  await page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await page.getByText("You trust this folder").waitFor();
  await page.locator(".monaco-modal-editor-block .codicon-close").first().click();
  const missing = await window.webview(".alert", /anemo” was not found.*anemo\.path/);
  await window.photograph("missing");

  installProgram();
  await click(missing, "Try Again");
  const viewer = await window.viewer("demo.ctf");
  assert.equal(await figure(viewer, "Events"), report("demo.ctf").events);
  // Only the workspace's ELF can have given this panel.
  await viewer.locator(".dv-tab").getByText("RAM").waitFor();
  await window.photograph("viewer");
});

step("the viewer wears the editor's theme", async () => {
  const viewer = await window.viewer("demo.ctf");
  const colour = (locator) =>
    locator.first().evaluate((it) => getComputedStyle(it).backgroundColor);
  for (const theme of ["light", "dark"]) {
    await window.wear(theme);
    await viewer.locator(`html[data-theme=${theme}]`).waitFor();
    const editor = await colour(page.locator(".part.editor > .content"));
    assert.equal(await colour(viewer.locator(".dv-groupview")), editor);
  }
});

step("the viewer exports and takes uploads", async () => {
  const viewer = await window.viewer("demo.ctf");
  await exportAs(viewer, "Spans as CSV", "demo.csv");
  const expected = join(SCRATCH, "expected.csv");
  anemo("convert", inWorkspace("demo.ctf"), "--elf", firmware("demo"), "-o", expected);
  await until("the whole export", () => read("demo.csv") === readFileSync(expected, "utf8"));
  await exportAs(viewer, "Active panel as PNG", "demo.png");
  assert.equal(read("demo.png").slice(1, 4), "PNG");

  await click(viewer, "Open");
  await viewer.locator("input[name=trace]").setInputFiles(inWorkspace("calls.ctf"));
  await viewer.locator("dialog button[type=submit]").click();
  await window.viewer("calls.ctf");
  await window.command("Anemo: Reload Trace");
  await window.viewer("demo.ctf");
});

step("a server that dies is told of, and none outlives its tab", async () => {
  await until("one server", () => processes("view").length === 1);
  process.kill(Number(processes("view")[0]), "SIGKILL");
  await click(await window.webview(".alert", "SIGKILL"), "Try Again");
  await window.viewer("demo.ctf");
  await window.closeTabs();
  await noneRuns("view");
});

step("a file that is no trace gets the program's message", async () => {
  await window.open("broken.ctf");
  const notice = await window.webview("h1", "broken.ctf cannot be shown");
  const shown = await notice.locator(".alert p").textContent();
  assert.throws(() => report("broken.ctf"), { stderr: `anemo: ${shown}\n` });
  await window.photograph("unreadable");
  await window.closeTabs();
});

step("the panel lists devices as text, and has the workspace's defaults", async () => {
  await page.getByRole("tab", { name: "Anemo" }).click();
  const panel = await capturePanel();
  await field(panel, "ELF file").and(panel.getByPlaceholder("out/demo.elf")).waitFor();
  plugIn("<b>Probe</b> &amp; co");
  await click(panel, "Refresh the devices");
  await field(panel, "Source").selectOption("usb:2fe3:ae01");
  const chosen = await field(panel, "Source").evaluate((list) => list.selectedOptions[0].text);
  assert.equal(chosen, "<b>Probe</b> &amp; co · 2fe3:ae01");

  await field(panel, "Source").selectOption("port");
  await field(panel, "Port").fill("no-port");
  await field(panel, "Baud rate").fill("fast");
  await click(panel, "Start Capture");
  await panel.getByRole("alert").getByText("--baud cannot be 'fast'").waitFor();
  await field(panel, "Baud rate").fill("921600");
  await click(panel, "Try Again");
  await panel.getByRole("alert").getByText("no-port: there is no such port").waitFor();
  await panel.getByText("More options").click();
  await window.photograph("refused");
  await panel.getByText("More options").click();
});

step("an interrupted capture reconnects", async (context) => {
  const panel = await capturePanel();
  const port = await freePort();
  let unplug = await startTarget(port);
  context.after(() => unplug());
  await field(panel, "Source").selectOption("tcp");
  await field(panel, "Address").fill(`127.0.0.1:${port}`);
  await click(panel, "Start Capture");
  await state(panel, "Capturing");
  await until("events", async () => (await figure(panel, "Events")) > 1000);
  await until("time", async () => (await panel.getByRole("timer").textContent()) !== "0:00");
  await page.locator(".statusbar").getByText("Capturing").waitFor();
  await window.photograph("capturing");

  await unplug();
  await state(panel, "Interrupted");
  const [first] = await links(panel);
  assert.equal(await figure(panel, "Events"), report(`traces/${first}`).events);
  await window.photograph("interrupted");
  await click(panel, "Reconnect");
  await state(panel, "Waiting");
  unplug = await startTarget(port);
  await until("a new file", async () => (await links(panel)).length === 3);
  await fact(panel, "Events").waitFor();
  await click(panel, "Stop Capture");
  await state(panel, "Stopped");
  assert.deepEqual(await links(panel), readdirSync(inWorkspace("traces")).sort());
  assert.equal((await links(panel)).length, 4);
});

step("a hidden panel offers another source, and its capture opens", async (context) => {
  let panel = await capturePanel();
  const port = await freePort();
  const unplug = await startTarget(port);
  context.after(unplug);
  await field(panel, "Address").fill(`127.0.0.1:${port}`);
  await click(panel, "Start Capture");
  await state(panel, "Capturing");
  await fact(panel, "Events").waitFor();
  await page.getByRole("tab", { name: "Explorer" }).click();
  await page.getByRole("treeitem", { name: "demo.ctf" }).waitFor();
  await unplug();
  await click(page.locator(".notifications-toasts"), "Choose Another Source");

  panel = await capturePanel();
  await field(panel, "Source").selectOption("command");
  await field(panel, "Command").fill(`${QEMU} -serial stdio -kernel 'out/demo.elf'`);
  await field(panel, "Output folder").fill("today's $(runs)");
  await click(panel, "Start Capture");
  await state(panel, "Finished");
  const names = await links(panel);
  assert.deepEqual(names, readdirSync(inWorkspace("today's $(runs)")).sort());
  assert.equal(await figure(panel, "Events"), report(`today's $(runs)/${names[0]}`).events);
  for (const name of names.reverse()) {
    await click(panel, name);
    await (await window.viewer(name)).getByText("classify").first().waitFor();
  }
  await window.photograph("captured");
  await window.closeTabs();
});

step("a serial port is captured", async (context) => {
  const panel = await capturePanel();
  const { path, unplug } = await startSerialTarget();
  context.after(unplug);
  await field(panel, "Source").selectOption("port");
  await field(panel, "Port").fill(path);
  await field(panel, "Output folder").fill("traces");
  await click(panel, "Start Capture");
  await state(panel, "Capturing");
  await until("events", async () => (await figure(panel, "Events")) > 10_000);
  await click(panel, "Stop Capture");
  await state(panel, "Stopped");
  await unplug();
  const [name] = await links(panel);
  assert.equal(await figure(panel, "Events"), report(`traces/${name}`).events);
  await click(panel, name);
  await (await window.viewer(name)).getByText("classify").first().waitFor();
  await window.photograph("serial");
  await window.closeTabs();
  await field(panel, "Port").fill("no-port");
});

step("a source that never comes is given up without an error", async () => {
  const panel = await capturePanel();
  await field(panel, "Source").selectOption("port");
  await panel.getByText("More options").click();
  await panel.getByLabel("Wait for the source").check();
  await click(panel, "Start Capture");
  await state(panel, "Waiting");
  await click(panel, "Choose Another Source");
  await state(panel, "Stopped");
  assert.equal(await panel.getByRole("alert").count(), 0);
  await field(panel, "Source").selectOption("command");
});

step("a click on a firmware function opens its source", async () => {
  const panel = await capturePanel();
  await field(panel, "ELF file").fill(firmware("functions"));
  await field(panel, "ELF file").blur();
  await until("the setting", () => read(".vscode/settings.json").includes("functions.elf"));
  await page.getByRole("tab", { name: "Anemo" }).click();
  const lines = readFileSync(join(ROOT, "tests/firmware/functions.c"), "utf8").split("\n");
  const line = 1 + lines.findIndex((text) => text.includes("void recurse("));

  await window.open("calls.ctf");
  const viewer = await window.viewer("calls.ctf");
  await tab(viewer, "Flame graph");
  await click(viewer, "Sandwich");
  await viewer.getByLabel("Sandwich").getByRole("cell", { name: "recurse" }).click();
  await window.showsSource("functions.c", line);
  await window.photograph("source");

  await page.locator(".tab", { hasText: "functions.c" }).click({ button: "middle" });
  await page.locator(".tab", { hasText: "functions.c" }).waitFor({ state: "detached" });
  await click(viewer, `functions.c:${line}`);
  await window.showsSource("functions.c", line);
  await window.closeTabs();
});

step("a click on a sampled function opens its source, built elsewhere", async (context) => {
  if (!canRecord) return context.skip("perf cannot record here");
  const { lines } = report("perf.data", "--function=spin").function;
  const hottest = lines.reduce((most, line) => (line.total > most.total ? line : most));
  assert.match(hottest.file, /^\/no\/such\/builder\//);
  await window.open("perf.data");
  const viewer = await window.viewer("perf.data");
  assert.equal(await viewer.locator(".dv-tab").getByText("RAM").count(), 0);
  await tab(viewer, "Costs");
  await viewer.getByLabel("Costs").getByRole("cell", { name: "spin", exact: true }).click();
  await window.showsSource(hottest.file.split("/").at(-1), hottest.line);
  await window.photograph("perf");
  await window.closeTabs();
});

step("the form writes what the command line would", async () => {
  await window.command("Anemo: Configure Profiling");
  const form = await window.webview("[data-page=config] aside");
  assert.equal(await field(form, "Application folder").inputValue(), "app");
  await field(form, "Call graph").check();
  await field(form, "From the entry of").fill("Model::run");
  await field(form, "AI model").selectOption("tflm");
  await field(form, "Link").selectOption("uart");
  await field(form, "UART").fill("uart1");
  await field(form, "Sample CPU load every").fill("often");
  await form.locator(".field:has([aria-invalid=true])").getByText("'often'").waitFor();
  await field(form, "Sample CPU load every").fill("100ms");
  await click(form, "Write the Files");
  await form.getByText("Wrote").waitFor();
  const flags = "--trigger=Model::run --ai=tflm --uart=uart1 --cpu-load=100ms".split(" ");
  anemo("config", SCRATCH, ...flags);
  for (const name of ["anemo.conf", "anemo.overlay"])
    assert.equal(read(`app/${name}`), readFileSync(join(SCRATCH, name), "utf8"));
  await window.photograph("config");

  writeFileSync(inWorkspace("app/anemo.conf"), "# mine\n");
  await click(form, "Write the Files");
  await form.getByRole("alert").getByText("has been edited").waitFor();
  assert.equal(read("app/anemo.conf"), "# mine\n");

  await click(form, "Add a core");
  await field(form, "Core name").fill("rv32");
  await field(form, "Link").selectOption("usb");
  await click(form, "Write the Files");
  await form.getByRole("button", { name: "anemo-rv32.conf" }).waitFor();
  assert.match(read("app/anemo-rv32.conf"), /TRANSPORT_USB=y/);
  assert.match(read("app/anemo-core1.overlay"), /&uart1/);
  await window.photograph("cores");
  await window.closeTabs();
});

step("nothing outlives the window", async () => {
  await window.open("demo.ctf");
  await window.viewer("demo.ctf");
  await page.getByRole("tab", { name: "Anemo" }).click();
  const panel = await capturePanel();
  await field(panel, "Command").fill("sleep 600");
  await click(panel, "Start Capture");
  await state(panel, "Capturing");
  await until("both", () => processes("view").length && processes("capture").length);
  await page.goto("about:blank");
  await noneRuns("view");
  await noneRuns("capture");
});
