/** A parameter's value, which code may have as its element's text, and what the engine says of it. */
import { useShallow } from "zustand/react/shallow";
import type { ElementPath, Remark } from "../api/types";
import { attribute, elementAt, samePath, type XmlElement } from "../document/parse";
import { edit, setAttribute } from "../store/edits";
import { useDesigner } from "../store/store";

export function valueOf(element: XmlElement | undefined, name: string, content = false): string | undefined {
  return attribute(element, name) ?? (content && element?.text ? element.text : undefined);
}

/** Empty text leaves the parameter out. */
export function writeValue(path: ElementPath, name: string, value: string, content = false): void {
  if (content && attribute(elementAt(useDesigner.getState().document, path), name) === undefined)
    edit((draft) => draft.setText(path, value), path.join());
  else setAttribute(path, name, value || null);
}

export function isAbout(remark: Remark, element: ElementPath, name: string): boolean {
  return remark.attribute === name && !!remark.element && samePath(remark.element, element);
}

export function useProblems(element: ElementPath, name: string): Remark[] {
  return useDesigner(
    useShallow(
      (state) => state.analysis?.problems.filter((problem) => isAbout(problem, element, name)) ?? [],
    ),
  );
}

/** The message as it reads beside its field, which says where it is. */
export function reasonOf({ message, attribute: name = "" }: Remark): string {
  const start = message.lastIndexOf(`${name}: `, message.indexOf(": ") + 2);
  const reason = name && start >= 0 ? message.slice(start + name.length + 2) : message;
  return /^<[\w-]+> needs ("|rows)/.test(message)
    ? "This is required."
    : reason.replace(/^[a-z]+(?= )/, capital);
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
