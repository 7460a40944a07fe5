/** Asks the engine how a step should read its data, and keeps the answer until the user has decided. */
import { create } from "zustand";
import { ask, messageOf } from "../api/client";
import type { ElementPath, Param } from "../api/types";
import { attribute, childrenNamed, type XmlElement } from "../document/parse";
import { useFolder } from "../files/folder";
import { componentNamed } from "../store/analysis";
import { edit } from "../store/edits";
import { jobRequest, useDesigner } from "../store/store";

export interface ProposedColumn {
  attributes: Record<string, string>;
  samples: string[];
  /** What the sample leaves open. */
  doubt?: string;
}

export interface Proposal {
  /** Attributes of the step itself. */
  settings: Record<string, string>;
  columns: ProposedColumn[];
  /** The number of records that were looked at. */
  rows: number;
  doubt?: string;
  /** Other values that one of the step's attributes could have, each of which leads to other columns. */
  choice?: { attribute: string; values: string[] };
}

export interface Asking {
  step: ElementPath;
  source: string;
  stop: AbortController;
  proposal?: Proposal;
  error?: string;
}

export const useProposal = create<{ asking?: Asking }>(() => ({}));

/** The source that is the step's own data. Any other is the path of a copybook. */
export const OWN_DATA = "";

/** Where the step could get its columns from. A copybook serves any source that has none of its own. */
export function useSources(step: XmlElement | undefined): string[] {
  const catalogue = useDesigner((state) => state.catalogue);
  const files = useFolder((folder) => folder.files);
  const component = step?.path.length === 1 ? componentNamed(catalogue, step.name) : undefined;
  if (!component || component.inputs.length) return [];

  const hasOwn = catalogue?.tables[component.table]?.some(({ name }) => name === "copybook");
  const copybooks = hasOwn ? [] : files.filter(({ kind }) => kind === "copybook").map(({ path }) => path);
  return component.proposes ? [OWN_DATA, ...copybooks] : copybooks;
}

export function dismiss(): void {
  useProposal.getState().asking?.stop.abort();
  useProposal.setState({ asking: undefined });
}

/** `settings` are attributes to try in place of the step's own. */
export function propose(step: ElementPath, source: string, settings: Record<string, string> = {}): void {
  const asking = { step, source, stop: new AbortController() };
  const settle = (result: Partial<Asking>) => {
    if (!asking.stop.signal.aborted) useProposal.setState({ asking: { ...asking, ...result } });
  };
  useProposal.getState().asking?.stop.abort();
  useProposal.setState({ asking });
  ask<Proposal>(
    "propose",
    { ...jobRequest(), element: step, settings, copybook: source || undefined },
    asking.stop.signal,
  ).then(
    (proposal) => settle({ proposal: { ...proposal, settings: { ...settings, ...proposal.settings } } }),
    (error: unknown) => settle({ error: messageOf(error) }),
  );
}

/** For a reader that has just been given its file, and has no columns yet. */
export function offerColumns(element: XmlElement | undefined, param: Param): void {
  const component =
    element?.path.length === 1 && componentNamed(useDesigner.getState().catalogue, element.name);
  if (
    component &&
    component.proposes &&
    param.required &&
    !element.children.length &&
    !attribute(element, "schema")
  )
    propose(element.path, OWN_DATA);
}

/** Those that the step has under the same name are left as they are, unless they are to be replaced. */
export function accept(
  step: ElementPath,
  settings: Proposal["settings"],
  columns: ProposedColumn[],
  replace: boolean,
): void {
  edit((draft) => {
    const old = childrenNamed(draft.element(step), "column");
    const kept = new Set(replace ? [] : old.map((column) => attribute(column, "name")));
    const added = columns.filter(({ attributes }) => !kept.has(attributes.name));

    if (replace && old.length) draft.remove(...old.map(({ path }) => path));
    for (const [name, value] of Object.entries(settings)) draft.set(step, name, value);
    draft.insert(
      step,
      added.map(({ attributes }) => ({ name: "column", attributes })),
    );
  });
  dismiss();
}
