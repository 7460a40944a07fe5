/** The control for one attribute, made from its descriptor. */
import { useId } from "react";
import { create } from "zustand";
import type { Param } from "../api/types";
import { CodeEditor } from "../code/CodeEditor";
import { attribute, type XmlElement } from "../document/parse";
import { labelOf } from "../forms/params";
import { Select, TextInput } from "../ui/controls";
import type { Subject } from "./subject";

/** The parameter that the user last came to, whose help is shown. */
export const useExplained = create<{ param?: Param }>(() => ({}));

interface SettingProps {
  subject: Subject;
  element: XmlElement;
  param: Param;
  /** What applies while it is not given, if the engine has told. */
  found?: string;
  suggestions?: string[];
  autoFocus?: boolean;
}

export function Setting({ subject, element, param, found, suggestions, autoFocus }: SettingProps) {
  const list = useId();
  const value = attribute(element, param.name) ?? "";
  const choices = param.kind === "boolean" ? ["true", "false"] : param.kind === "choice" && param.choices;
  const otherwise = found ?? param.fallback;
  const set = (next: string) =>
    subject.change(
      (draft) => draft.set(element.path, param.name, next || null),
      choices ? undefined : `${element.path.join()} ${param.name}`,
    );
  const shared = { label: labelOf(param.name), value, onChange: set, disabled: subject.isLocked, autoFocus };

  return (
    <label className="workbench-setting" title={param.doc} onFocus={() => useExplained.setState({ param })}>
      <span>{shared.label}</span>
      {choices ? (
        <Select
          {...shared}
          className={value ? undefined : "is-unset"}
          options={[
            {
              value: "",
              label: found ? `${found} (worked out)` : otherwise ? `${otherwise} (default)` : "",
            },
            ...new Set([...choices, value].filter(Boolean)),
          ]}
        />
      ) : param.kind === "expression" && !subject.isLoose ? (
        <CodeEditor element={element.path} attribute={param.name} label={shared.label} />
      ) : (
        <TextInput
          {...shared}
          className={param.kind === "expression" ? "mono" : undefined}
          placeholder={otherwise}
          list={suggestions && list}
        />
      )}
      {suggestions && (
        <datalist id={list}>
          {suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
    </label>
  );
}
