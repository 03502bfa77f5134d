// One instance of the WebAssembly module. host/wasm/page.h is the other side.
import { JsonTokens } from "./json";

const SCRATCH_BYTES = 4096;
const LAST_ASCII = 0x7f;
const REMEDY = "Open it with `anemo view`, which has no such limit.";
const NO_MEMORY = `The trace needs more memory than the browser gives this page. ${REMEDY}`;

type Call =
  "add_model" | "add_metadata" | "feed" | "show" | "compare" | "attach_models" | "query" | "export";

type Exports = { memory: WebAssembly.Memory } & Record<
  `anemo_${Call | "end_opening" | "error" | "json_token" | "json_fault"}` | "malloc" | "free",
  (...numbers: number[]) => number
> & { _initialize(): void };

const encoder = new TextEncoder();

export class Engine {
  private exports: Exports;
  private view = new Uint8Array();
  private scratch: number;
  private parsers = new Map<number, JsonTokens>();
  private written: Uint8Array<ArrayBuffer>[] = [];
  /** Set once a call was broken off, which leaves the module's memory in no known state. */
  private stop?: Error;

  constructor(module: WebAssembly.Module) {
    const env = {
      page_write: (at: number, size: number) => this.written.push(this.copy(at, size)),
      page_json_feed: (tokens: number, at: number, size: number) =>
        this.parser(tokens).feed(this.copy(at, size)),
      page_json_finish: (tokens: number) => this.parser(tokens).finish(),
      page_json_free: (tokens: number) => this.parsers.delete(tokens),
    };
    // The C library links its file functions in, and nothing calls them.
    const absent = (_: object, name: string) => () => {
      throw new Error(`it called ${name}`);
    };
    const imports = { env, wasi_snapshot_preview1: new Proxy({}, { get: absent }) };
    this.exports = new WebAssembly.Instance(module, imports).exports as Exports;
    this.exports._initialize();
    this.scratch = this.exports.malloc(SCRATCH_BYTES);
  }

  /** Text is passed with a NUL after it, and bytes with their size. Gives what the call wrote. */
  call(name: Call, ...values: (string | Uint8Array)[]): Uint8Array<ArrayBuffer>[] {
    if (this.stop) throw this.stop;
    const addresses: number[] = [];
    try {
      const numbers = values.flatMap((value) => {
        const isText = typeof value === "string";
        const at = this.place(isText ? encoder.encode(`${value}\0`) : value);
        addresses.push(at);
        return isText ? [at] : [at, value.length];
      });
      if (this.run(() => this.exports[`anemo_${name}`](...numbers))) return this.written;
      throw failure(this.text(this.exports.anemo_error()));
    } finally {
      this.written = [];
      if (!this.stop) for (const at of addresses) this.exports.free(at);
    }
  }

  endOpening(): void {
    if (!this.stop) this.run(this.exports.anemo_end_opening);
  }

  private run(call: () => number): number {
    try {
      return call();
    } catch (cause) {
      this.stop = new Error(
        `The page's reader stopped (${(cause as Error).message}). Open the trace again, or use \`anemo view\`.`,
      );
      throw this.stop;
    }
  }

  /** Growing the memory empties every view of it. */
  private memory(): Uint8Array<ArrayBuffer> {
    if (!this.view.length) this.view = new Uint8Array(this.exports.memory.buffer);
    return this.view;
  }

  // Addresses above 2 GiB arrive negative.
  private copy(at: number, size: number): Uint8Array<ArrayBuffer> {
    return this.memory().slice(at >>> 0, (at >>> 0) + size);
  }

  private text(at: number): string {
    return new TextDecoder().decode(this.copy(at, this.memory().indexOf(0, at) - at));
  }

  private place(bytes: Uint8Array): number {
    const at = this.exports.malloc(bytes.length + 1) >>> 0;
    if (!at) throw new Error(NO_MEMORY);
    this.memory().set(bytes, at);
    return at;
  }

  private parser(tokens: number): JsonTokens {
    const parser =
      this.parsers.get(tokens) ??
      new JsonTokens({
        token: (type, depth, text) => this.passToken(tokens, type, depth, text),
        fault: (offset, cause) => {
          const at = this.place(encoder.encode(`${cause}\0`));
          this.exports.anemo_json_fault(tokens, offset, at);
          this.exports.free(at);
        },
      });
    this.parsers.set(tokens, parser);
    return parser;
  }

  /** Nearly all tokens are short and ASCII, and the encoder would take most of the time on them. */
  private passToken(tokens: number, type: number, depth: number, text: string): void {
    const memory = this.memory();
    let size = 0;
    for (; size < text.length && size < SCRATCH_BYTES; size++) {
      const code = text.charCodeAt(size);
      if (code > LAST_ASCII) break;
      memory[this.scratch + size] = code;
    }
    if (size === text.length) {
      this.exports.anemo_json_token(tokens, type, depth, this.scratch, size);
      return;
    }
    const bytes = encoder.encode(text);
    const at = this.place(bytes);
    this.exports.anemo_json_token(tokens, type, depth, at, bytes.length);
    this.exports.free(at);
  }
}

export function failure(message: string): Error {
  return new Error(/(^|: )out of memory(;|$)/.test(message) ? NO_MEMORY : message);
}
