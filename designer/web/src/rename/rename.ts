/** Renaming as a refactoring: the engine finds the uses of a name, and they follow it in one undo step. */
import { ask, messageOf } from "../api/client";
import type { Edit, ElementPath, Remark } from "../api/types";
import { attribute, elementAt } from "../document/parse";
import { edit } from "../store/edits";
import { jobRequest, useDesigner } from "../store/store";
import { counted } from "../ui/format";
import { notify } from "../ui/notices";

/** The attribute `name` of the element is the declaration. Gives whether it has been renamed. */
export async function renameEverywhere(element: ElementPath, name: string, to: string): Promise<boolean> {
  const current = () => attribute(elementAt(useDesigner.getState().document, element), name);
  const old = current();
  const request = { ...jobRequest(), element, attribute: name, to };
  try {
    const { edits, missed } = old
      ? await ask<{ edits: Edit[]; missed: Remark[] }>("rename", request)
      : { edits: [{ element, attribute: name, value: to }], missed: [] };
    if (useDesigner.getState().text !== request.text)
      return current() === old && (await renameEverywhere(element, name, to));

    edit((draft) => draft.apply(edits));
    if (missed[0])
      notify(`${counted(missed.length, "use")} may not have followed: ${missed[0].message}`, "warning");
    return true;
  } catch (error) {
    notify(messageOf(error), "warning");
    return false;
  }
}
