import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./controls";

export interface MenuItem {
  text: string;
  run(): void;
  /** An item that can be checked leaves the menu open. */
  checked?: boolean;
  hint?: string;
}

export function Menu({ text, items }: { text: string; items(): MenuItem[] }) {
  const [isOpen, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const closeOutside = (event: Event) => {
      if (!root.current?.contains(event.target as Node)) setOpen(false);
    };
    if (isOpen) addEventListener("pointerdown", closeOutside, true);
    return () => removeEventListener("pointerdown", closeOutside, true);
  }, [isOpen]);

  function onKeyDown(event: KeyboardEvent) {
    const buttons = [...(root.current?.querySelectorAll("button") ?? [])];
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!isOpen) return;
    if (event.key === "Tab") setOpen(false);
    if (event.key === "Escape") {
      setOpen(false);
      buttons[0].focus();
    } else if (move) {
      buttons
        .at((buttons.indexOf(event.target as HTMLButtonElement) + move) % buttons.length)
        ?.focus();
    } else return;
    event.preventDefault();
  }

  function choose(item: MenuItem) {
    setOpen(item.checked !== undefined);
    item.run();
  }

  return (
    <div class="menu" role="toolbar" ref={root} onKeyDown={onKeyDown}>
      <Button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {text}
      </Button>
      {isOpen && (
        <div class="items">
          {items().map((item) => (
            <Button aria-pressed={item.checked} onClick={() => choose(item)}>
              <span>{item.text}</span>
              {item.hint && <kbd>{item.hint}</kbd>}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}
