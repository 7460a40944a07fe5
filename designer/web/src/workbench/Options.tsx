/** The step's parameters that decide how bytes are read, and its rules for the types of record. */
import { Plus, X } from "lucide-react";
import { useState } from "react";
import type { Param } from "../api/types";
import { attribute, type XmlElement } from "../document/parse";
import { folderOf, useFolder, type FolderFile } from "../files/folder";
import { labelOf } from "../forms/params";
import { tableOf } from "../graph/job";
import { useDesigner } from "../store/store";
import { Button, IconButton, Select } from "../ui/controls";
import type { Summary } from "./bench";
import { Setting, useExplained } from "./Setting";
import { literal, type Subject } from "./subject";

const ALWAYS_SHOWN = ["file", "copybook", "encoding", "record-format", "record-length", "dialect"];

/** The elements that hold rules: the attribute that names the type, and a title. */
const RULES: Record<string, { type?: string; title: string } | undefined> = {
  record: { type: "name", title: "Rule" },
  output: { type: "record", title: "Output" },
  skip: { title: "Skip" },
};

interface OptionsProps {
  subject: Subject;
  step: XmlElement;
  summary?: Summary;
}

function Rule({
  subject,
  step,
  summary,
  element,
  params,
}: OptionsProps & { element: XmlElement; params: Param[] }) {
  const { type, title } = RULES[element.name] ?? {};
  const names = [type, "when", attribute(step, "type-field") && "value", "position"];
  const isOutput = element.name === "output";
  const legend = isOutput
    ? `${title} ${attribute(element, "name") ?? ""}`
    : `${title} ${step.children.filter((each) => each.name === element.name).indexOf(element) + 1}`;

  return (
    <div role="group" aria-label={legend} className="workbench-rule">
      <div>
        <span className="caption clip">{legend}</span>
        {/* Other steps may take their rows from an output, so that is for the canvas to remove. */}
        {!isOutput && (
          <IconButton
            icon={X}
            label={`Remove ${legend.toLowerCase()}`}
            disabled={subject.isLocked}
            onClick={() => subject.change((draft) => draft.remove(element.path))}
          />
        )}
      </div>
      {names
        .flatMap((name) => params.filter((param) => param.name === name))
        .map((param) => (
          <Setting
            key={param.name}
            subject={subject}
            element={element}
            param={
              param.name === type ? { ...param, kind: "choice", choices: summary?.branches ?? [] } : param
            }
          />
        ))}
    </div>
  );
}

export function Options(props: OptionsProps) {
  const { subject, step, summary } = props;
  const catalogue = useDesigner((state) => state.catalogue);
  const files = useFolder((folder) => folder.files);
  const explained = useExplained((state) => state.param);
  const [added, setAdded] = useState<string[]>([]);
  if (!catalogue) return null;

  const table = tableOf(
    catalogue,
    catalogue.components.find((component) => component.name === step.name),
  );
  const params = table.filter((param) => param.kind !== "elements");
  const written = step.attributes.map(({ name }) => name);
  const names = new Set([...ALWAYS_SHOWN, ...Object.keys(summary?.workedOut ?? {}), ...written, ...added]);
  const shown = [
    ...ALWAYS_SHOWN.flatMap((name) => params.filter((param) => param.name === name)),
    ...params.filter(({ name }) => names.has(name) && !ALWAYS_SHOWN.includes(name)),
  ];
  const home = folderOf(subject.request.path);
  const pathsOf = (kind: FolderFile["kind"]) =>
    files
      .filter((file) => file.kind === kind && file.path.startsWith(home))
      .map((file) => literal(file.path.slice(home.length)));
  const suggestions: Record<string, string[] | undefined> = {
    file: pathsOf("data"),
    copybook: pathsOf("copybook"),
    encoding: summary?.encodings,
  };
  const found: Record<string, string | undefined> = { encoding: summary?.encoding, ...summary?.workedOut };

  const rules = step.children.filter((child) => RULES[child.name]);
  const addRule = () => {
    const named = rules.map((rule) => attribute(rule, RULES[rule.name]?.type ?? ""));
    const name = summary?.branches.find((branch) => !named.includes(branch)) ?? summary?.branches[0];
    subject.change((draft) => draft.insert(step.path, [{ name: "record", attributes: { name } }]));
  };
  const addSkip = () =>
    subject.change((draft) => draft.insert(step.path, [{ name: "skip", attributes: { when: "false" } }]));
  // A control must not go away when it is emptied.
  const keepShown = () => setAdded((before) => [...new Set([...written, ...before])]);

  return (
    <aside className="workbench-options" aria-label="Options">
      <div onChangeCapture={keepShown}>
        <h3>How to read</h3>
        {shown.map((param) => (
          <Setting
            key={param.name}
            subject={subject}
            element={step}
            param={param}
            found={found[param.name]}
            suggestions={suggestions[param.name]}
            autoFocus={param.name === added.at(-1) && !written.includes(param.name)}
          />
        ))}
        <Select
          label="Another option"
          value=""
          disabled={subject.isLocked}
          options={[
            { value: "", label: "Another option…" },
            ...params
              .filter((param) => !shown.includes(param))
              .map(({ name }) => ({ value: name, label: labelOf(name) }))
              .sort((a, b) => a.label.localeCompare(b.label)),
          ]}
          onChange={(name) => setAdded((before) => [...before, name])}
        />
        <h3>Record types</h3>
        {rules.map((element) => (
          <Rule
            key={element.path.join()}
            {...props}
            element={element}
            params={tableOf(
              catalogue,
              table.find((param) => param.kind === "elements" && param.name === element.name),
            )}
          />
        ))}
        {!rules.length && (
          <p className="muted">A rule says when an 01 level or a REDEFINES branch applies.</p>
        )}
        <div className="workbench-buttons">
          <Button icon={Plus} disabled={subject.isLocked || !summary?.branches.length} onClick={addRule}>
            Add a rule
          </Button>
          <Button look="quiet" disabled={subject.isLocked} onClick={addSkip}>
            Skip records
          </Button>
        </div>
      </div>
      {explained && (
        <p className="workbench-help">
          <b>{labelOf(explained.name)}.</b> {explained.doc}
        </p>
      )}
    </aside>
  );
}
