/** An edit of a job in terms of its steps.
 *
 * A step without a written id is numbered by its place in the file, so adding or removing one renames
 * others. For the length of a rewrite every step therefore has its id written. `finish` takes those away
 * again that nothing has come to refer to, and brings the <layout> in line. */
import type { Draft } from "../document/draft";
import { attribute, type XmlElement } from "../document/parse";
import type { NewElement, WrittenElement } from "../document/splices";
import { placeFor, placesOf } from "./arrange";
import type { Places, Point } from "./geometry";
import { indexOf, isStandIn, readJob, stepAt, type Job, type Knowledge, type Step } from "./job";

/** All the values and text in an element, but for ids and positions. */
export function wordsIn(element: XmlElement): string {
  if (element.name === "layout") return "";
  const values = element.attributes.filter(({ name }) => name !== "id").map(({ value }) => value);
  return [...values, element.text, ...element.children.map(wordsIn)].join("\n");
}

export class Rewrite {
  readonly places: Places;
  /** The steps whose id is written only for now. */
  readonly unnamed = new Set<string>();
  /** A job that has no positions gets them only once the user has placed a step. */
  private keepsPlaces: boolean;

  constructor(
    readonly draft: Draft,
    private readonly catalogue: Knowledge,
  ) {
    const { job } = this;
    this.places = new Map(placesOf(job));
    this.keepsPlaces = !!job.layout;
    for (const step of job.steps) {
      if (isStandIn(step) || attribute(step.element, "id") !== undefined) continue;
      draft.set(step.element.path, "id", step.id);
      this.unnamed.add(step.id);
    }
  }

  /** The job as it now is. Its steps and links hold only until the next edit; their keys last. */
  get job(): Job {
    return readJob(this.draft.document, this.catalogue);
  }

  step(key: string): Step {
    const step = this.job.byKey.get(key);
    if (!step) throw new Error(`The job has no step ${key}.`);
    return step;
  }

  /** Without a point, the step goes where it fits best. */
  place(key: string, point?: Point): void {
    this.places.set(key, point ?? placeFor(this.job, this.places, this.step(key)));
    this.keepsPlaces = true;
  }

  /** Adds children to the job, by default as its last but for the layout. Gives the index of the first. */
  insert(elements: (NewElement | WrittenElement)[], index?: number): number {
    const { layout, document } = this.job;
    const last = layout === document.root.children.at(-1) ? layout?.path[0] : undefined;
    return this.draft.insert([], elements, index ?? last)[0] ?? 0;
  }

  finish(): void {
    const { job } = this;
    const words = this.unnamed.size ? wordsIn(job.document.root) : "";
    const places = job.steps.map((step) => ({ step, point: this.places.get(step.key) }));

    for (const step of job.steps)
      if (this.unnamed.has(step.key) && !new RegExp(`${step.id.replace(/\W/g, ".")}(?!\\d)`).test(words))
        this.draft.set(step.element.path, "id", null);
    if (!this.keepsPlaces) return;

    const final = this.job;
    const wanted: Places = new Map();
    for (const { step, point } of places) {
      const now = stepAt(final, [indexOf(step)]);
      if (point && now && now.key === now.id) wanted.set(now.id, point);
    }
    this.writeLayout(final.layout, wanted);
  }

  private writeLayout(layout: XmlElement | undefined, wanted: Places): void {
    const stale: XmlElement[] = [];
    for (const at of layout?.children ?? []) {
      const id = attribute(at, "step") ?? "";
      const point = wanted.get(id);
      if (!point) stale.push(at);
      else
        for (const axis of ["x", "y"] as const)
          this.draft.set(at.path, axis, String(Math.round(point[axis])));
      wanted.delete(id);
    }
    const children = [...wanted].map(([step, { x, y }]) => ({
      name: "at",
      attributes: { step, x: String(Math.round(x)), y: String(Math.round(y)) },
    }));

    if (!layout) {
      this.draft.insert([], children.length ? [{ name: "layout", children }] : []);
    } else if (stale.length === layout.children.length && !children.length) {
      this.draft.remove(layout.path);
    } else {
      this.draft.insert(layout.path, children);
      this.draft.remove(...stale.map(({ path }) => path));
    }
  }
}
