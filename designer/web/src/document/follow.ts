/** Finds a job's steps again after its text has changed in any way. */
import type { ElementPath } from "../api/types";
import { attribute, sourceOf, type JobDocument, type XmlElement } from "./parse";

export type Follower = (path: ElementPath) => ElementPath | undefined;

/** A child of the job is known by its id, else by its text, else as the next of its name that is left over. */
export function follower(before: JobDocument, after: JobDocument): Follower {
  const places = new Map<number | undefined, number | undefined>();
  const taken = new Set<XmlElement>();
  const keys = [
    (element: XmlElement) => attribute(element, "id"),
    (element: XmlElement, document: JobDocument) => sourceOf(document, element),
    (element: XmlElement) => element.name,
  ];

  for (const keyOf of keys) {
    const candidates = new Map<string | undefined, XmlElement[]>();
    for (const element of after.root.children) {
      const key = taken.has(element) ? undefined : keyOf(element, after);
      if (key !== undefined && !candidates.get(key)?.push(element)) candidates.set(key, [element]);
    }
    for (const element of before.root.children) {
      const found = places.has(element.path[0]) ? undefined : candidates.get(keyOf(element, before))?.shift();
      if (!found) continue;
      places.set(element.path[0], found.path[0]);
      taken.add(found);
    }
  }
  return (path) => {
    const place = places.get(path[0]);
    if (place === path[0]) return path;
    return place === undefined ? undefined : [place, ...path.slice(1)];
  };
}
