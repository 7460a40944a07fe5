/** What the page calls a step, on the canvas and in every list. */
import type { Param } from "../api/types";
import { attribute } from "../document/parse";
import { maskPasswords } from "../ui/passwords";
import { isStandIn, stemOf, tableOf, type Job, type Step } from "./job";

/** A step that is only called after its component shows what it works on. */
export function captionOf(job: Job, step: Step): { title: string; subtitle: string } {
  const { element, component, id } = step;
  const plain = { title: id, subtitle: isStandIn(step) ? "to do" : element.name };
  if (!id.startsWith(`${stemOf(element)}_`)) return plain;
  const first = (wanted: (param: Param) => boolean) =>
    tableOf(job.catalogue, component)
      .filter(wanted)
      .map(({ name }) => maskPasswords(attribute(element, name) ?? ""))
      .find(Boolean);
  const file = first(({ kind }) => kind === "path")
    ?.split("/")
    .at(-1);
  return file
    ? { ...plain, title: file }
    : {
        ...plain,
        subtitle:
          first(({ kind, required }) => required && kind !== "url" && kind !== "inlet") ?? element.name,
      };
}
