/** Boxes for names. What is typed counts on Enter or on leaving, since each change renames all uses. */
import { useState, type ComponentProps } from "react";
import type { ElementPath } from "../api/types";
import { useProblems } from "../code/value";
import { attribute, elementAt } from "../document/parse";
import { setAttribute, whyLocked } from "../store/edits";
import { useDesigner } from "../store/store";
import { TextInput } from "../ui/controls";
import { renameEverywhere } from "./rename";

type InputProps = Omit<ComponentProps<typeof TextInput>, "onChange">;

export function RenamingInput({
  value,
  rename,
  onClear,
  ...rest
}: InputProps & { rename: (to: string) => Promise<unknown>; onClear?: () => void }) {
  const locked = useDesigner((state) => !!whyLocked(state));
  // What was typed over another name is dropped, as after an undo or when rows change places.
  const [typing, setTyping] = useState<{ text: string; over: string; sent?: boolean }>();
  const typed = typing?.over === value ? typing : undefined;

  const commit = () => {
    if (!typed || typed.sent) return;
    const sent = { ...typed, sent: true };
    const to = typed.text.trim();
    setTyping(to && to !== value ? sent : undefined);
    if (!to) onClear?.();
    else if (to !== value)
      void rename(to).finally(() => setTyping((now) => (now === sent ? undefined : now)));
  };
  return (
    <TextInput
      value={typed?.text ?? value}
      readOnly={locked}
      onChange={(text) => setTyping({ text, over: value })}
      onBlur={commit}
      onKeyDown={(event) => {
        const undoes = event.key === "Escape" || ((event.ctrlKey || event.metaKey) && event.key === "z");
        if (event.key === "Enter") commit();
        if (!undoes || !typed || typed.sent) return;
        setTyping(undefined);
        event.preventDefault();
      }}
      {...rest}
    />
  );
}

export function NameInput({
  element,
  attribute: name,
  optional,
  ...rest
}: Omit<InputProps, "value"> & { element: ElementPath; attribute: string; optional?: boolean }) {
  const value = useDesigner((state) => attribute(elementAt(state.document, element), name) ?? "");
  const invalid = useProblems(element, name).length > 0;
  return (
    <RenamingInput
      className="mono"
      value={value}
      aria-invalid={invalid}
      onClear={optional ? () => setAttribute(element, name, null) : undefined}
      rename={(to) => renameEverywhere(element, name, to)}
      {...rest}
    />
  );
}
