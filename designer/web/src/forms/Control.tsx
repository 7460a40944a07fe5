/** The control that fits a parameter. It is the same in a form and in a cell of a grid. */
import { Eye, EyeOff, FolderOpen } from "lucide-react";
import { useState, type MouseEvent } from "react";
import type { ElementPath, Param } from "../api/types";
import { CodeEditor } from "../code/CodeEditor";
import type { Language } from "../code/languages";
import { useProblems, valueOf, writeValue } from "../code/value";
import { elementAt, type XmlElement } from "../document/parse";
import { listFolder, useFolder } from "../files/folder";
import { NameInput } from "../rename/NameInput";
import { edit, whyLocked } from "../store/edits";
import { useDesigner } from "../store/store";
import { ChoiceList, matching } from "../ui/ChoiceList";
import { IconButton, Select, TextInput } from "../ui/controls";
import { formatSize } from "../ui/format";
import { Popup, type Point } from "../ui/overlays";
import { maskPasswords } from "../ui/passwords";
import { isContent } from "./params";
import { offerColumns } from "./proposal";
import { pathsFor, sourcesFor, suggestFor } from "./suggestions";

export interface ControlProps {
  element: XmlElement;
  param: Param;
  label: string;
}

/** The elements, beside those that make a column, whose names are used elsewhere in the job. */
const DECLARATIONS = ["output", "context"];
const EXAMPLES: Partial<Record<Param["kind"], string>> = { duration: "such as 30s", size: "such as 64M" };

/** A choice is an undo step of its own, however soon another follows. */
function choose(path: ElementPath, name: string, value: string | null): void {
  edit((draft) => draft.set(path, name, value));
}

function useStatus({ element, param }: ControlProps) {
  const disabled = useDesigner((state) => !!whyLocked(state));
  return { disabled, "aria-invalid": useProblems(element.path, param.name).length > 0 };
}

function Flag(props: ControlProps) {
  const { element, param, label } = props;
  const value = valueOf(element, param.name) ?? param.fallback;
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={value?.toLowerCase() === "true"}
      {...useStatus(props)}
      onChange={({ target }) => {
        const next = String(target.checked);
        choose(element.path, param.name, next === param.fallback ? null : next);
      }}
    />
  );
}

function Choice({ choices, ...props }: ControlProps & { choices: string[] }) {
  const { element, param, label } = props;
  const written = valueOf(element, param.name) ?? "";
  const value = choices.find((choice) => choice.toLowerCase() === written.toLowerCase()) ?? written;
  const usual = param.fallback ? `${param.fallback} (default)` : "default";
  const unset = { value: "", label: param.required ? "choose…" : usual };
  const others = choices.filter((choice) => choice !== param.fallback || choice === value);
  return (
    <Select
      label={label}
      value={value}
      className={value ? undefined : "muted"}
      options={[unset, ...others, ...(!value || choices.includes(value) ? [] : [value])]}
      {...useStatus(props)}
      onChange={(choice) => choose(element.path, param.name, choice || null)}
    />
  );
}

function Source(props: ControlProps) {
  const analysis = useDesigner((state) => state.analysis);
  return <Choice {...props} choices={sourcesFor(analysis, props.element.path)} />;
}

function Plain({ type, ...props }: ControlProps & { type?: string }) {
  const { element, param, label } = props;
  return (
    <TextInput
      label={label}
      type={type}
      className="mono"
      value={valueOf(element, param.name) ?? ""}
      placeholder={param.fallback}
      {...useStatus(props)}
      onChange={(value) => writeValue(element.path, param.name, value)}
    />
  );
}

function Secret(props: ControlProps) {
  const [shown, setShown] = useState(false);
  const isReference = /^\$\{[^}]*\}$/.test(valueOf(props.element, props.param.name) ?? "");
  return (
    <>
      <Plain {...props} type={shown || isReference ? "text" : "password"} />
      <IconButton
        icon={shown ? EyeOff : Eye}
        label={shown ? "Hide it" : "Show it"}
        onClick={() => setShown(!shown)}
      />
    </>
  );
}

function Text({ element, param, label }: ControlProps) {
  const languages: Partial<Record<Param["kind"], Language>> = {
    expression: "java",
    statements: "java",
    script: "sql",
  };
  const isEmpty = valueOf(element, param.name) === "";
  return (
    <CodeEditor
      element={element.path}
      attribute={param.name}
      label={label}
      language={languages[param.kind] ?? "template"}
      content={isContent(param)}
      multiline={isContent(param) || param.holds === "lines"}
      placeholder={isEmpty ? "(empty)" : (param.fallback ?? EXAMPLES[param.kind])}
      suggest={suggestFor(element.path, param)}
    />
  );
}

function Path(props: ControlProps) {
  const { element, param, label } = props;
  const [at, setAt] = useState<Point>();
  const locked = useDesigner((state) => !!whyLocked(state));
  useFolder((folder) => folder.files);

  const open = ({ currentTarget }: MouseEvent) => {
    const { right, bottom } = currentTarget.getBoundingClientRect();
    setAt({ x: right - 340, y: bottom + 4 });
    void listFolder();
  };
  const choices = () =>
    pathsFor(param).map(({ path, size }) => ({
      key: path,
      title: path,
      aside: size === undefined ? undefined : formatSize(size),
      pick: () => {
        setAt(undefined);
        choose(
          element.path,
          param.name,
          path.replaceAll("${", () => "$${"),
        );
        offerColumns(elementAt(useDesigner.getState().document, element.path), param);
      },
    }));

  return (
    <>
      <Text {...props} />
      <IconButton
        icon={FolderOpen}
        label={`Choose the ${label.toLowerCase()}`}
        disabled={locked}
        onClick={open}
      />
      {at && (
        <Popup at={at} onClose={() => setAt(undefined)}>
          <div className="forms-chooser">
            <ChoiceList label="Find in the folder" find={(query) => matching(choices(), query)} />
          </div>
        </Popup>
      )}
    </>
  );
}

/** Where a box cannot show the value, as with `${…}`, it is edited as text. */
export function isFlag(element: XmlElement, param: Param): boolean {
  return (
    param.kind === "boolean" &&
    !!param.fallback &&
    /^(true|false)$/i.test(valueOf(element, param.name) ?? "true")
  );
}

function Unmasked({ inCell, ...props }: ControlProps & { inCell?: boolean }) {
  const { element, param, label } = props;

  if (isFlag(element, param)) return <Flag {...props} />;
  if (param.kind === "boolean") return <Choice {...props} choices={["true", "false"]} />;
  if (param.kind === "choice") return <Choice {...props} choices={param.choices ?? []} />;
  if (param.kind === "inlet" || param.kind === "schema") return <Source {...props} />;
  if (param.holds === "secret") return <Secret {...props} />;
  if (param.kind === "path") return <Path {...props} />;
  if (
    param.holds === "new-column" ||
    param.name === "as" ||
    (param.name === "name" && DECLARATIONS.includes(element.name))
  )
    return (
      <NameInput
        element={element.path}
        attribute={param.name}
        label={label}
        placeholder={param.fallback}
        optional={!param.required}
      />
    );
  // Many cells come and go as a grid scrolls, and an editor is worth its cost only where it completes.
  if (inCell && param.kind !== "expression" && !suggestFor(element.path, param)) return <Plain {...props} />;
  return <Text {...props} />;
}

/** A value that has a password within it when it comes into view is masked. One that is being typed is not. */
export function Control(props: ControlProps & { inCell?: boolean }) {
  const { element, param, label } = props;
  const value = valueOf(element, param.name) ?? "";
  const masked = param.holds === "secret" || isContent(param) ? value : maskPasswords(value);
  const place = element.path.join();
  const [shownAt, setShownAt] = useState(masked === value ? place : undefined);

  if (masked === value && shownAt !== place) setShownAt(place);
  if (masked === value || shownAt === place) return <Unmasked {...props} />;
  return (
    <>
      <TextInput label={label} className="mono" value={masked} readOnly onChange={() => undefined} />
      <IconButton icon={Eye} label="Show it to change it" onClick={() => setShownAt(place)} />
    </>
  );
}
