/** Renaming as a refactoring: the engine finds the uses of a name, and they follow it in one undo step. */
import { ask, messageOf } from "../api/client";
import type { Edit, ElementPath, Remark } from "../api/types";
import { attribute, elementAt } from "../document/parse";
import { edit } from "../store/edits";
import { jobRequest, useDesigner } from "../store/store";
import { counted } from "../ui/format";
import { notify } from "../ui/notices";

interface Renamed {
  edits: Edit[];
  missed: Remark[];
  notes: Remark[];
}

const MOST_LISTED = 3;

function listed(remarks: Remark[]): string {
  const lines = remarks.slice(0, MOST_LISTED).map(({ step = "the job", message }) => `${step}: ${message}.`);
  return lines.join(" ") + (remarks.length > MOST_LISTED ? ` And ${remarks.length - MOST_LISTED} more.` : "");
}

/** The value that the user has given a context variable for runs goes with it. */
function moveContextValue(from: string, to: string): void {
  const { [from]: value, ...others } = useDesigner.getState().contexts;
  if (value !== undefined) useDesigner.setState({ contexts: { ...others, [to]: value } });
}

async function rename(element: ElementPath, name: string, to: string): Promise<boolean> {
  const current = () => attribute(elementAt(useDesigner.getState().document, element), name);
  const old = current();
  const request = { ...jobRequest(), element, attribute: name, to };
  try {
    const { edits, missed, notes } = await ask<Renamed>("rename", request);
    if (useDesigner.getState().text !== request.text)
      return current() === old && (await rename(element, name, to));

    edit((draft) => draft.apply(edits));
    if (old && element.length === 1 && name === "name") moveContextValue(old, to);
    if (missed.length)
      notify(`${counted(missed.length, "use")} may not have followed. ${listed(missed)}`, "warning");
    else if (notes.length) notify(`Renamed to ${to}. ${listed(notes)}`);
    return true;
  } catch (error) {
    notify(messageOf(error), "warning");
    return false;
  }
}

let underWay: Promise<unknown> = Promise.resolve();

/** The attribute `name` of the element is the declaration. Gives whether it has been renamed. */
export function renameEverywhere(element: ElementPath, name: string, to: string): Promise<boolean> {
  const renamed = rename(element, name, to);
  underWay = underWay.then(() => renamed);
  return renamed;
}

/** A renaming goes by its element's path, so whatever shifts paths waits for this. */
export function renamesDone(): Promise<unknown> {
  return underWay;
}
