import type { Reply, ToEditor } from "./messages";

declare const acquireVsCodeApi: undefined | (() => { postMessage(message: ToEditor): void });

/** VS Code, when the page is one of its tabs. */
export const editor = typeof acquireVsCodeApi === "function" ? acquireVsCodeApi() : null;

const waiting = new Map<number, (reply: Reply) => void>();
// A reply to the page before a reload must not be taken for one to this page.
let lastId = Date.now() * 1000;

if (editor) addEventListener("message", ({ data }) => waiting.get(data.id)?.(data));

/** A tab may be on another machine than the server, so the extension fetches for it. */
export async function fetchThroughEditor(route: string, options?: RequestInit): Promise<Response> {
  const form = options?.body ? new Response(options.body) : undefined;
  const upload = form && {
    contentType: form.headers.get("Content-Type") ?? "",
    bytes: await form.arrayBuffer(),
  };
  const id = ++lastId;
  const { response } = await new Promise<Reply>((resolve) => {
    waiting.set(id, resolve);
    editor?.postMessage({ type: "request", id, route, upload });
  });
  waiting.delete(id);
  if (!response) throw new Error("no answer");
  return new Response(response.text, { status: response.status });
}
