// The folder that the window opens, and the devices and targets around it.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ANEMO, anemo, QEMU, ROOT } from "../../../viewer/test/programs.js";

export const SCRATCH = mkdtempSync(join(tmpdir(), "anemo-vscode-"));
export const WORKSPACE = join(SCRATCH, "gestures");
export const PROGRAM = join(SCRATCH, "anemo");
const DEVICES = join(SCRATCH, "devices.umockdev");

/** The device 2fe3:ae01, with one vendor's interface and its bulk IN endpoint. */
const USB_DESCRIPTORS = [
  "1201000200000040e32f01ae000001020301",
  "090219000101008032",
  "0904000001ff000000",
  "07058102000200",
].join("");

export const firmware = (name) => join(ROOT, `build/firmware/${name}.elf`);
export const inWorkspace = (path) => join(WORKSPACE, path);
export const read = (path) => readFileSync(inWorkspace(path), "utf8");
export const report = (path, ...options) =>
  JSON.parse(anemo("report", "--json", inWorkspace(path), ...options));

function put(path, content, options) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, options);
}

function capture(name, path) {
  const command = [...QEMU.split(" "), "-serial", "stdio", "-kernel", firmware(name)];
  anemo("capture", "-o", inWorkspace(path), "--", ...command);
}

export function furnish() {
  put(inWorkspace("app/prj.conf"), "");
  put(inWorkspace("out/demo.elf"), readFileSync(firmware("demo")));
  put(inWorkspace("broken.ctf"), "This is no trace.\n");
  capture("demo", "demo.ctf");
  capture("functions", "calls.ctf");
}

/** The real program, which sees only our USB devices when it lists them. */
export function installProgram() {
  put(DEVICES, "");
  const listing = `ASAN_OPTIONS=verify_asan_link_order=0 exec umockdev-run -d '${DEVICES}' --`;
  const script = `[ "$2" != --list ] || ${listing} '${ANEMO}' "$@"\nexec '${ANEMO}' "$@"`;
  put(PROGRAM, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

export function plugIn(product) {
  const attributes = { busnum: 1, devnum: 2, speed: 480, bConfigurationValue: 1, product };
  const lines = [
    "P: /devices/usb1/1-2",
    "N: bus/usb/001/002",
    "E: SUBSYSTEM=usb",
    "E: DEVTYPE=usb_device",
    "E: DEVNAME=/dev/bus/usb/001/002",
    `H: descriptors=${USB_DESCRIPTORS}`,
    ...Object.entries(attributes).map(([name, value]) => `A: ${name}=${value}\\n`),
  ];
  put(DEVICES, `${lines.join("\n")}\n`);
}

/** The program's debug information names a folder that is not here, as after a build elsewhere. */
export function recordLinux() {
  const sources = ["workload.c", "tree.c"].map((name) => inWorkspace(`linux/${name}`));
  cpSync(join(ROOT, "tests/linux"), inWorkspace("linux"), { recursive: true });
  const program = join(SCRATCH, "workload");
  const moved = `-fdebug-prefix-map=${WORKSPACE}=/no/such/builder`;
  execFileSync("gcc", ["-O1", "-g", moved, "-o", program, ...sources]);
  const options = "record -qN -e cpu-clock -F 499 --call-graph dwarf -o".split(" ");
  return spawnSync("perf", [...options, inWorkspace("perf.data"), program, "0.3"]).status === 0;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** The endless demo, once QEMU has said where its UART is. */
async function startDemo(uart, stream) {
  const [program, ...words] = QEMU.split(" ");
  const child = spawn(program, [...words, "-serial", uart, "-kernel", firmware("demo-endless")]);
  const closed = once(child, "close");
  const [said] = await once(child[stream], "data");
  const unplug = () => {
    child.kill("SIGKILL");
    return closed;
  };
  return { said: String(said), unplug };
}

/** It starts to run when something connects. */
export const startTarget = async (port) =>
  (await startDemo(`tcp:127.0.0.1:${port},server=on,wait=on`, "stderr")).unplug;

export async function startSerialTarget() {
  const { said, unplug } = await startDemo("pty", "stdout");
  return { path: /\/dev\/pts\/\d+/.exec(said)[0], unplug };
}

/** The ids of the processes that run `anemo COMMAND` on our workspace. */
export function processes(command) {
  return readdirSync("/proc").filter((id) => {
    try {
      const line = readFileSync(`/proc/${id}/cmdline`, "utf8");
      return line.startsWith(`${ANEMO}\0${command}\0`) && line.includes(WORKSPACE);
    } catch {
      return false;
    }
  });
}
