import { useEffect } from "preact/hooks";
import type { FromPanel } from "../capture/messages";
import type { FromSheet } from "../config/messages";
import type { Common } from "../page";
import type { FromNotice } from "../trace/messages";

declare function acquireVsCodeApi(): {
  postMessage(message: Common | FromNotice | FromPanel | FromSheet): void;
};

export const send = acquireVsCodeApi().postMessage;

/** The first listener stays for the life of the page. */
export function useMessages<Message>(take: (message: Message) => void): void {
  useEffect(() => {
    addEventListener("message", ({ data }) => take(data));
    send({ type: "ready" });
  }, []);
}
