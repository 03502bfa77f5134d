// A code-server of its own, with the packaged extension installed. It asks nothing of any host.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "../../../viewer/test/programs.js";

const BIN = join(ROOT, "build/code-server/bin");

const QUIET = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export async function startCodeServer(home, settings) {
  const data = join(home, "data");
  const env = { HOME: home, PATH: BIN + delimiter + process.env.PATH, EXTENSIONS_GALLERY: "{}" };
  const common = ["--user-data-dir", data, "--extensions-dir", join(home, "extensions")];
  common.push("--disable-telemetry", "--disable-update-check");
  const program = join(BIN, "code-server");

  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User/settings.json"), JSON.stringify({ ...QUIET, ...settings }));
  execFileSync(program, [...common, "--install-extension", join(ROOT, "build/anemo.vsix")], {
    env,
  });

  const serving = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"];
  const stdio = ["ignore", "pipe", "ignore"];
  const child = spawn(program, [...common, ...serving], { env, stdio, detached: true });
  const closed = once(child, "close");
  const end = () => process.kill(-child.pid, "SIGKILL");
  const interrupted = () => process.exit(1);
  process.once("exit", end).once("SIGINT", interrupted).once("SIGTERM", interrupted);
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    closed.then(() => reject(new Error(`code-server did not start; see ${data}`)));
  });
  async function stop() {
    process.off("exit", end);
    end();
    await closed;
  }
  return { url, stop };
}
