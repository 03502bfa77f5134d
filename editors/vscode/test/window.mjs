// VS Code's window, as a user works it.
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

const PATIENCE_MS = 60_000;

/** Crossed, so that a page which followed the system and not the editor would show. */
export const THEME_SETTINGS = {
  "window.autoDetectColorScheme": true,
  "workbench.preferredLightColorTheme": "Dark Modern",
  "workbench.preferredDarkColorTheme": "Light Modern",
};

/** Gives the check's first true result. */
export async function until(what, check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await delay(100)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`waited in vain for ${what}`);
}

export class Window {
  violations = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("console", (message) => {
      if (/Content Security Policy.*nonce-\w{8}-/.test(message.text()))
        this.violations.push(message.text());
    });
  }

  /** Types into the box at the top, and takes the row that has the text. */
  async pick(typed, row) {
    const box = this.page.locator(".quick-input-widget");
    const wanted = box.locator(".monaco-list-row").filter({ hasText: row }).first();
    // The box closes when a page that is loading takes the focus.
    const soon = { timeout: 3000 };
    await until(`the row ${row}`, async () => {
      try {
        await this.page.locator(".command-center-center").click(soon);
        await box.locator("input").fill(typed, soon);
        await wanted.click(soon);
        return true;
      } catch {
        await this.page.keyboard.press("Escape");
      }
    });
  }

  command = (title) => this.pick(`>${title}`, title);
  open = (name) => this.pick(name, name);

  /** The webview in sight that has such an element, with the text if one is given. */
  webview(selector, hasText) {
    const shows = async (frame) =>
      (await frame.locator(selector, { hasText }).count()) > 0 &&
      (await (await frame.frameElement()).isVisible()) &&
      (await (await frame.parentFrame().frameElement()).isVisible());
    return until(`a webview with ${selector} ${hasText ?? ""}`, async () => {
      for (const frame of this.page.frames())
        if (await shows(frame).catch(() => false)) return frame;
    });
  }

  async viewer(name) {
    const frame = await this.webview(".toolbar b", name);
    await frame.locator("body[data-pending='0'] main").waitFor();
    return frame;
  }

  /** Waits until a file is shown with the cursor on the line. */
  async showsSource(name, line) {
    const editor = this.page.locator(`.monaco-editor[data-uri$="/${name}"]`);
    await editor.locator(".active-line-number").getByText(String(line), { exact: true }).waitFor();
  }

  closeTabs = () => this.command("View: Close All Editor Groups");

  async wear(theme) {
    await this.page.emulateMedia({ colorScheme: theme === "dark" ? "light" : "dark" });
    await this.page.locator(`.monaco-workbench.${theme === "dark" ? "vs-dark" : "vs"}`).waitFor();
  }

  /** With ANEMO_SCREENSHOTS naming a folder, saves the window there in both themes. */
  async photograph(name) {
    const folder = process.env.ANEMO_SCREENSHOTS;
    for (const theme of folder ? ["light", "dark"] : []) {
      await this.wear(theme);
      await delay(1000);
      await this.page.screenshot({ path: join(folder, `${name}-${theme}.png`) });
    }
  }
}
