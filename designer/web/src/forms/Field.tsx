/** One parameter in a form: its label, its control, its help, and what is wrong with it. */
import { X } from "lucide-react";
import { Fragment, useEffect, useRef, type RefObject } from "react";
import type { ElementPath, Param } from "../api/types";
import { reasonOf, useProblems, valueOf } from "../code/value";
import { samePath, type XmlElement } from "../document/parse";
import { edit, whyLocked } from "../store/edits";
import { useDesigner } from "../store/store";
import { classes, IconButton } from "../ui/controls";
import { Control, isFlag } from "./Control";
import { isContent, labelOf } from "./params";

export function focusControl(within: Element | null | undefined): void {
  const control = within?.querySelector<HTMLElement>("input, select, .cm-content");
  control?.focus();
  if (control instanceof HTMLInputElement) control.select();
}

/** Focuses the control in `box` when the user asks to be taken to it. */
export function useReveal(box: RefObject<HTMLElement | null>, element: ElementPath, name: string): void {
  const wanted = useDesigner(
    ({ revealed }) => revealed?.attribute === name && samePath(revealed.element, element),
  );
  useEffect(() => {
    if (!wanted) return;
    focusControl(box.current);
    useDesigner.setState({ revealed: null });
  }, [box, wanted]);
}

/** The descriptors put code between backticks. */
export function Help({ text }: { text: string }) {
  const parts = text.split("`");
  return (
    <p className="forms-help">
      {parts.map((part, index) =>
        index % 2 ? <code key={index}>{part}</code> : <Fragment key={index}>{part}</Fragment>,
      )}
    </p>
  );
}

export function Field({ element, param }: { element: XmlElement; param: Param }) {
  const box = useRef<HTMLDivElement>(null);
  const problems = useProblems(element.path, param.name);
  const locked = useDesigner((state) => !!whyLocked(state));
  const label = labelOf(param.name);
  const value = valueOf(element, param.name);
  const set = (to: string | null) => edit((draft) => draft.set(element.path, param.name, to));
  const flag = isFlag(element, param);
  const mayBeEmpty = param.kind === "text" && value === undefined && /\bempty\b/i.test(param.doc);
  const control = <Control element={element} param={param} label={label} />;

  useReveal(box, element.path, param.name);
  return (
    <div ref={box} className={classes("forms-field", flag && "flag")}>
      {flag ? (
        <label className="checkbox">
          {control}
          {label}
        </label>
      ) : (
        <>
          <div className="forms-label">
            <span onClick={() => focusControl(box.current)}>{label}</span>
            {param.required && <small>required</small>}
          </div>
          <div className="forms-control">{control}</div>
          {!locked && mayBeEmpty && (
            <button type="button" className="forms-aside" onClick={() => set("")}>
              Make it empty
            </button>
          )}
          {!locked && !isContent(param) && (value === "" || !param.doc) && (
            <IconButton
              icon={X}
              className="forms-aside"
              label={`Remove ${param.name}`}
              onClick={() => set(null)}
            />
          )}
        </>
      )}
      {problems.map((problem) => (
        <p key={problem.message} role="alert" className="forms-problem">
          {reasonOf(problem)}
        </p>
      ))}
      {param.doc && <Help text={param.doc} />}
      {param.holds === "secret" && value && !value.includes("${") && (
        <p className="forms-warning">
          This is saved in the job as it is. To keep it out, take it from the environment:{" "}
          <code>{'${System.getenv("NAME")}'}</code>
        </p>
      )}
    </div>
  );
}
