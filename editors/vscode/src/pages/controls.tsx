import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Problem } from "../problem";
import { send } from "./editor";

interface Children {
  children?: ComponentChildren;
}

export function Button(
  props: Children & { onClick(): void; class?: string; title?: string; disabled?: boolean },
) {
  return <button type="button" {...props} />;
}

const ICONS = {
  refresh: "M13.5 8A5.5 5.5 0 1 1 11.7 3.9L13.5 5.5M13.5 2v3.5H10",
  folder: "M1.5 3.5h4.5l1.5 1.5h7v8h-13z",
  copy: "M5.5 5.5h8v9h-8zM10.5 5.5v-3h-8v9h3",
};

export function IconButton(props: { icon: keyof typeof ICONS; title: string; onClick(): void }) {
  return (
    <button
      type="button"
      class="icon"
      aria-label={props.title}
      title={props.title}
      onClick={props.onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[props.icon]} />
      </svg>
    </button>
  );
}

interface Labelled {
  label: string;
  help?: string;
  error?: string;
}

function Field({ id, label, help, error, children }: Labelled & Children & { id: string }) {
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div class="row">{children}</div>
      {error && (
        <p class="wrong" role="alert">
          {error}
        </p>
      )}
      {help && !error && <p class="help">{help}</p>}
    </div>
  );
}

interface TextProps extends Labelled, Children {
  value: string;
  placeholder?: string;
  suggestions?: string[];
  required?: boolean;
  onInput(value: string): void;
}

export function Text(props: TextProps) {
  const id = useId();
  return (
    <Field id={id} {...props}>
      <input
        id={id}
        type="text"
        list={`${id}-list`}
        spellcheck={false}
        autocomplete="off"
        value={props.value}
        title={props.value || props.placeholder}
        placeholder={props.placeholder}
        required={props.required}
        aria-invalid={!!props.error}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
      <datalist id={`${id}-list`}>
        {props.suggestions?.map((value) => (
          <option value={value} />
        ))}
      </datalist>
      {props.children}
    </Field>
  );
}

interface SelectProps extends Labelled, Children {
  id: string;
  value: string;
  beside?: ComponentChildren;
  onInput(value: string): void;
}

export function Select({ id, value, onInput, children, beside, ...labelled }: SelectProps) {
  return (
    <Field id={id} {...labelled}>
      <select
        id={id}
        value={value}
        required
        onInput={(event) => onInput(event.currentTarget.value)}
      >
        {children}
      </select>
      {beside}
    </Field>
  );
}

export function Switch(props: Labelled & { value: boolean; onInput(value: boolean): void }) {
  return (
    <div class="field switch">
      <label>
        <input
          type="checkbox"
          checked={props.value}
          onInput={(event) => props.onInput(event.currentTarget.checked)}
        />
        {props.label}
      </label>
      {props.help && <p class="help">{props.help}</p>}
    </div>
  );
}

const REMEDY_TITLES = {
  locate: "Set the Path",
  trust: "Manage Workspace Trust",
  settings: "Open Settings",
  output: "Show Output",
};

export function Alert(props: Children & { problem: Problem; kind?: "error" | "warning" }) {
  const { message, remedy } = props.problem;
  return (
    <div class={`alert ${props.kind ?? "error"}`} role="alert">
      <p>{message}</p>
      <div class="buttons">
        {remedy && (
          <Button onClick={() => send({ type: "remedy", remedy })}>{REMEDY_TITLES[remedy]}</Button>
        )}
        {props.children}
      </div>
    </div>
  );
}
