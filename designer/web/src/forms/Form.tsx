/** The fields of one element. What matters, or is given, comes first, and the rest is folded away. */
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Param, Remark } from "../api/types";
import type { XmlElement } from "../document/parse";
import { useDesigner } from "../store/store";
import { SearchInput } from "../ui/controls";
import { Elements } from "./Elements";
import { Field } from "./Field";
import { applies, byImportance, isMain, labelOf, standsOut, strangers } from "./params";

const SEARCHED_FROM = 8;
const NONE: Remark[] = [];

export function Fold(props: {
  title: string;
  extra?: ReactNode;
  open: boolean;
  onChange: (open: boolean) => void;
}) {
  return (
    <button
      type="button"
      className="forms-fold"
      aria-expanded={props.open}
      onClick={() => props.onChange(!props.open)}
    >
      {props.open ? <ChevronDown /> : <ChevronRight />}
      {props.title}
      {props.extra}
    </button>
  );
}

interface FormProps {
  element: XmlElement;
  table: Param[];
  /** Further parameters, which are rare unless they are given or marked. */
  common?: Param[];
  /** Those that are edited elsewhere. */
  except?: string[];
  /** Follows the main fields. */
  children?: ReactNode;
}

export function Form({ element, table, common = [], except = [], children }: FormProps) {
  const problems = useDesigner((state) => state.analysis?.problems ?? NONE);
  const all = [...table, ...common];
  const params = all.filter(
    (param) => (param.kind === "elements" || !except.includes(param.name)) && applies(element, param),
  );
  const standing = params.filter((param) => standsOut(element, param, table, problems));
  // A field stays where it is while the form is open, whatever is typed in it.
  const [pinned, setPinned] = useState(() => new Set(standing.map(keyOf)));
  const [open, setOpen] = useState(false);
  const [query, setQuery] = useState("");

  const isFirst = (param: Param) =>
    pinned.has(keyOf(param)) || isMain(param, table) || (!open && standing.includes(param));
  if (!open && standing.some((param) => !pinned.has(keyOf(param))))
    setPinned(new Set([...pinned, ...standing.map(keyOf)]));

  const first = params.filter(isFirst).sort(byImportance);
  const rest = params.filter((param) => !isFirst(param));
  const found = rest.filter(({ name, doc }) =>
    `${labelOf(name)} ${name} ${doc}`.toLowerCase().includes(query.toLowerCase()),
  );
  const show = (param: Param) =>
    param.kind === "elements" ? (
      <Elements key={keyOf(param)} parent={element} param={param} />
    ) : (
      <Field key={keyOf(param)} element={element} param={param} />
    );

  return (
    <>
      {strangers(element, all).map(show)}
      {first.map(show)}
      {children}
      {rest.length > 0 && (
        <Fold title="More settings" extra={<small>{rest.length}</small>} open={open} onChange={setOpen} />
      )}
      {open && rest.length >= SEARCHED_FROM && (
        <SearchInput label="Find a setting" value={query} onChange={setQuery} />
      )}
      {open && found.map(show)}
    </>
  );
}

/** An attribute and an element may have one name. */
function keyOf({ name, kind }: Param): string {
  return kind === "elements" ? `<${name}>` : name;
}
