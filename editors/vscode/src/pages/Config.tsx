import { useLayoutEffect, useState } from "preact/hooks";
import { bytes } from "../../../../viewer/src/ui/format";
import {
  applies,
  type Draft,
  type Plan,
  type Setting,
  type Sheet,
  type Values,
} from "../config/messages";
import { Alert, Button, IconButton, Select, Switch, Text } from "./controls";
import { send, useMessages } from "./editor";

interface CoreProps {
  values: Values;
  errorOf(name: string): string | undefined;
  set(name: string, value: string | boolean): void;
}

function SettingField({ setting, values, errorOf, set }: CoreProps & { setting: Setting }) {
  const { name, kind, title, help } = setting;
  const value = values[name];
  const common = { label: title, help, error: errorOf(name), onInput: set.bind(null, name) };
  if (kind === "switch") return <Switch {...common} value={value === true} />;
  if (kind !== "choice")
    return <Text {...common} value={String(value ?? "")} placeholder={setting.default ?? ""} />;
  return (
    <Select id={name} {...common} value={String(value ?? setting.default)}>
      {setting.choices.map((choice) => (
        <option value={choice.value}>{choice.title}</option>
      ))}
    </Select>
  );
}

function Groups({ settings, ...core }: CoreProps & { settings: Setting[] }) {
  const shown = settings.filter((setting) => applies(setting, core.values));
  return [...new Set(shown.map(({ group }) => group))].map((title) => (
    <section>
      <h2>{title}</h2>
      {shown
        .filter(({ group }) => group === title)
        .map((setting) => (
          <div key={setting.name} class={setting.needs ? "dependent" : undefined}>
            <SettingField setting={setting} {...core} />
          </div>
        ))}
    </section>
  ));
}

function Preview({ plan }: { plan: Plan }) {
  const copy = () => send({ type: "copy", text: plan.build_command });
  return (
    <>
      <h2>Cost in RAM{plan.name && ` on ${plan.name}`}</h2>
      <dl>
        {plan.parts.map((part) => (
          <div>
            <dt>{part.name}</dt>
            <dd>{bytes(part.ram_bytes)}</dd>
          </div>
        ))}
        <div class="total">
          <dt>In all, about</dt>
          <dd>{bytes(plan.ram_bytes)}</dd>
        </div>
      </dl>
      {plan.files.map(({ name, text }) => (
        <>
          <h3>{name}</h3>
          <pre>{text}</pre>
        </>
      ))}
      <h3>To build, in the application's folder</h3>
      <div class="row">
        <pre>{plan.build_command}</pre>
        <IconButton icon="copy" title="Copy the command" onClick={copy} />
      </div>
    </>
  );
}

function Written({ plans }: { plans: Plan[] }) {
  return (
    <output class="buttons">
      Wrote
      {plans
        .flatMap((plan) => plan.files)
        .map(({ name }) => (
          <Button class="link" onClick={() => send({ type: "open", name })}>
            {name}
          </Button>
        ))}
    </output>
  );
}

const coreTitle = (values: Values, index: number) => String(values.core || `Core ${index + 1}`);

function Editor(props: { sheet: Partial<Sheet>; draft: Draft; edit(part: Partial<Draft>): void }) {
  const { sheet, draft, edit } = props;
  const { description, answer, isWritten } = sheet;
  const { cores } = draft;
  const [at, setAt] = useState(0);
  const wrongCore = answer?.core ?? 0;
  const core: CoreProps = {
    values: cores[at],
    errorOf: (name) => (answer?.setting === name && wrongCore === at ? answer.error : undefined),
    set: (name, value) =>
      edit({
        cores: cores.map((values, index) => (index === at ? { ...values, [name]: value } : values)),
      }),
  };
  function addCore() {
    const named = [...cores, {}].map((values: Values, index) => ({
      core: `core${index + 1}`,
      ...values,
    }));
    edit({ cores: named });
    setAt(cores.length);
  }
  function removeCore() {
    edit({ cores: cores.filter((_, index) => index !== at) });
    setAt(0);
  }
  const place =
    answer?.setting && cores[wrongCore] && cores.length > 1
      ? `${coreTitle(cores[wrongCore], wrongCore)}: `
      : "";
  const plan = answer?.cores?.[at];
  return (
    <div class="columns">
      <div>
        <Text
          label="Application folder"
          value={draft.folder}
          suggestions={sheet.applications}
          onInput={(folder) => edit({ folder })}
        >
          <IconButton icon="folder" title="Browse" onClick={() => send({ type: "browse" })} />
        </Text>
        <div class="buttons cores">
          {cores.length > 1 &&
            cores.map((values, index) => (
              <button
                type="button"
                class="tab"
                aria-pressed={index === at}
                onClick={() => setAt(index)}
              >
                {coreTitle(values, index)}
              </button>
            ))}
          <Button
            class="link"
            title="For a chip whose cores each run an image of their own"
            disabled={cores.length === description?.max_cores}
            onClick={addCore}
          >
            Add a core
          </Button>
        </div>
        {cores.length > 1 && (
          <Text
            label="Core name"
            value={String(cores[at].core ?? "")}
            error={core.errorOf("core")}
            onInput={(name) => core.set("core", name)}
          >
            <Button class="secondary" onClick={removeCore}>
              Remove
            </Button>
          </Text>
        )}
        <Groups settings={description?.settings ?? []} {...core} />
      </div>
      <aside aria-label="Result">
        <Button
          class="wide"
          disabled={!!answer?.setting}
          onClick={() => send({ type: "write", draft })}
        >
          Write the Files
        </Button>
        {answer?.error && <Alert problem={{ message: place + answer.error }} />}
        {isWritten && <Written plans={answer?.cores ?? []} />}
        {plan && <Preview plan={plan} />}
      </aside>
    </div>
  );
}

export function Config() {
  const [sheet, setSheet] = useState<Partial<Sheet>>({});
  const merge = (part: Partial<Sheet>) =>
    setSheet((old) => ({
      ...old,
      ...part,
      draft: part.draft ? { ...old.draft, ...part.draft } : old.draft,
    }));
  useMessages(merge);
  const draft = sheet.description && (sheet.draft as Draft);
  // The preview is asked for before a later click can ask for the files.
  useLayoutEffect(() => {
    if (draft) send({ type: "preview", draft });
  }, [draft]);
  return (
    <main>
      <h1>Configure Profiling</h1>
      <p class="help">
        For a Zephyr application. Threads, interrupts and scopes are always recorded.
      </p>
      {sheet.problem && <Alert problem={sheet.problem} />}
      {draft && <Editor sheet={sheet} draft={draft} edit={(part) => merge({ draft: part })} />}
    </main>
  );
}
