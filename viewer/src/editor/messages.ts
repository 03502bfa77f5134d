/** What the page and the VS Code extension say to each other. They can differ in version. */

export interface SourcePlace {
  file: string;
  line?: number | null;
}

export interface Payload {
  contentType: string;
  bytes: ArrayBuffer;
}

/** A `route` is relative to the address of `anemo view`, which only the extension knows. */
export type ToEditor =
  | { type: "request"; id: number; route: string; upload?: Payload }
  | { type: "save"; name: string; content: string | ArrayBuffer /* a route, or the bytes */ }
  | { type: "source"; place: SourcePlace; cause: "link" | "selection" };

export interface Reply {
  type: "reply";
  id: number;
  /** Null if the program did not answer. */
  response: { status: number; text: string } | null;
}
