/** The map editor. It shows the map's element, and all that it does is an edit of the job's text. */
import "./mapper.css";
import { Plus, SlidersHorizontal } from "lucide-react";
import { useEffect, useMemo, useRef, type KeyboardEvent } from "react";
import { useShallow } from "zustand/react/shallow";
import type { ElementPath, Remark } from "../api/types";
import { useAnswer } from "../api/useAnswer";
import { capital } from "../code/value";
import { elementAt, type XmlElement } from "../document/parse";
import { whyLocked } from "../store/edits";
import { jobRequest, openView, useDesigner } from "../store/store";
import { useCommands } from "../ui/commands";
import { Banner, Button, SearchInput } from "../ui/controls";
import { counted } from "../ui/format";
import { FullView } from "../ui/overlays";
import { addOutput } from "./actions";
import { Board } from "./Board";
import { Details } from "./Details";
import { layOut } from "./items";
import { LISTED_KEYS } from "./keys";
import { idOf, keyOf, readMap, type Reads } from "./model";
import { Popups } from "./Popups";
import { below, goTo, MapContext, useMap, useMapper } from "./state";

const ASK_AFTER_MS = 120;

function problemsOf(step: XmlElement, all: Remark[] = []): Map<string, Remark[]> {
  const problems = new Map<string, Remark[]>();
  for (const problem of all) {
    const key = problem.element && problem.element[0] === step.path[0] ? keyOf(problem.element) : undefined;
    if (key !== undefined) problems.set(key, [...(problems.get(key) ?? []), problem]);
  }
  return problems;
}

function Tools() {
  const { model, panes, problems, locked } = useMap();
  const { query, showsDetails } = useMapper(
    useShallow(({ query, showsDetails }) => ({ query, showsDetails })),
  );
  const search = useRef<HTMLInputElement>(null);
  const visited = useRef(0);
  const faults = [...problems.values()].flat().filter(({ element = [] }) => element.length > 1);

  const nextProblem = () => {
    const fault = faults[visited.current++ % faults.length];
    goTo(fault?.element, fault?.attribute ?? "value");
    if (fault?.attribute === "filter")
      useMapper.setState({ wanted: { key: `${keyOf(fault.element ?? [])} filter` } });
  };
  const onSearchKey = (event: KeyboardEvent) => {
    const first = panes.flat().find(({ kind }) => kind === "source" || kind === "value");
    if (event.key === "Escape" && query) useMapper.setState({ query: "" });
    else if (event.key === "Enter" || event.key === "ArrowDown")
      useMapper.setState({ wanted: first && { key: first.key } });
    else return;
    event.preventDefault();
  };
  useCommands([
    {
      title: "Find a column",
      group: "Map editor",
      keys: ["Ctrl+F"],
      within: ".full-view",
      run: () => search.current?.select(),
    },
    { title: "Go to the next problem", group: "Map editor", keys: ["F8"], run: nextProblem },
    ...LISTED_KEYS,
  ]);

  return (
    <>
      <SearchInput
        ref={search}
        label="Find a column"
        className="mapper-search"
        value={query}
        onKeyDown={onSearchKey}
        onChange={(to) => useMapper.setState({ query: to })}
      />
      {faults.length > 0 && (
        <Button look="danger" title="Go to the next problem (F8)" onClick={nextProblem}>
          {counted(faults.length, "problem")}
        </Button>
      )}
      <span className="spacer" />
      <Button
        icon={Plus}
        aria-label="Add a lookup"
        disabled={locked}
        onClick={(event) =>
          useMapper.setState({ popup: { kind: "lookups", at: below(event.currentTarget) } })
        }
      >
        Lookup
      </Button>
      <Button icon={Plus} aria-label="Add an output" disabled={locked} onClick={() => addOutput(model)}>
        Output
      </Button>
      <Button
        icon={SlidersHorizontal}
        aria-pressed={showsDetails}
        onClick={() => useMapper.setState({ showsDetails: !showsDetails })}
      >
        Settings
      </Button>
    </>
  );
}

function Editor({ step }: { step: XmlElement }) {
  const analysis = useDesigner((state) => state.analysis);
  const locked = useDesigner((state) => !!whyLocked(state));
  const request = useDesigner(useShallow(jobRequest));
  const { query, folded, showsDetails } = useMapper(
    useShallow(({ query, folded, showsDetails }) => ({ query, folded, showsDetails })),
  );
  const { answer } = useAnswer<Reads>("reads", { ...request, element: step.path }, ASK_AFTER_MS);

  const map = useMemo(() => {
    const model = readMap(step, analysis);
    const problems = problemsOf(step, analysis?.problems);
    const types = new Map(answer?.types.map(({ element, type }) => [keyOf(element), type]));
    return { model, problems, types, locked, panes: layOut(model, { query, folded, problems }) };
  }, [step, analysis, answer, locked, query, folded]);
  // A map without outputs has nothing to be told but how to add one.
  const own = map.problems
    .get("")
    ?.filter(({ attribute }) => map.model.outputs.length > 0 || attribute === "from");

  useEffect(() => () => useMapper.setState(useMapper.getInitialState(), true), []);
  return (
    <MapContext value={map}>
      <FullView title={`Map ${idOf(step, analysis)}`} tools={<Tools />} onClose={() => openView(null)}>
        {own?.map(({ message }) => (
          <Banner key={message} tone="error">
            {capital(message)}
          </Banner>
        ))}
        <Board reads={answer?.reads} />
        {showsDetails && <Details />}
        <Popups />
      </FullView>
    </MapContext>
  );
}

export function MapEditor({ step }: { step: ElementPath }) {
  const element = useDesigner((state) => elementAt(state.document, step));
  return element && <Editor step={element} />;
}
