/** One `anemo view`. Its address, with the token, never leaves the extension's process. */
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import type { Payload } from "../../../../viewer/src/editor/messages";
import { noAnswer, output, type Run, start } from "../program";
import type { Project } from "../project";

type Line = { event: "listening"; address: string } | { event: "warning"; message: string };

export class Server {
  readonly run: Run;
  private readonly address: Promise<string>;

  constructor(project: Project, file: string, options: string[]) {
    let announce: (address: string) => void;
    const announced = new Promise<string>((resolve) => {
      announce = resolve;
    });
    const words = ["view", file, ...options, "--json", "--no-open", "--port=0"];
    this.run = start<Line>(project, words, (line) => {
      if (line.event === "listening") announce(line.address);
      else if (line.event === "warning") output.appendLine(`${file}: ${line.message}`);
    });
    this.address = Promise.race([
      announced,
      this.run.ended.then(() => Promise.reject(noAnswer(project))),
    ]);
  }

  async send(route: string, upload?: Payload): Promise<IncomingMessage> {
    const url = (await this.address) + route;
    const options = upload
      ? { method: "POST", headers: { "Content-Type": upload.contentType } }
      : {};
    return new Promise((resolve, reject) => {
      request(url, options, resolve)
        .on("error", reject)
        .end(upload && Buffer.from(upload.bytes));
    });
  }

  async read(route: string, upload?: Payload): Promise<{ status: number; text: string }> {
    const response = await this.send(route, upload);
    return { status: response.statusCode ?? 500, text: await text(response) };
  }
}
