/** The menu of a row or card, and the lists that stand in for dragging. */
import { ArrowDown, ArrowUp, SlidersHorizontal, Trash2 } from "lucide-react";
import { useMemo } from "react";
import { currentJob } from "../canvas/current";
import { feeds, referenceTo } from "../graph/job";
import { ChoiceList, matching, type Choice } from "../ui/ChoiceList";
import { Menu, Popup, type Point } from "../ui/overlays";
import { addLookup, moveTo, neighbourOf, remove } from "./actions";
import { layOut, type Item } from "./items";
import type { MapModel } from "./model";
import { describe, pickedWith } from "./picking";
import { useMap, useMapper } from "./state";
import { targetsFor } from "./targets";

function close(): void {
  useMapper.setState({ popup: undefined });
}

function Picker({ at, label, choices }: { at: Point; label: string; choices: Choice[] }) {
  const closing = (choice: Choice) => ({
    ...choice,
    pick: () => {
      close();
      choice.pick();
    },
  });
  return (
    <Popup at={at} onClose={close}>
      <div className="mapper-picker">
        <ChoiceList label={label} find={(query) => matching(choices, query).map(closing)} />
      </div>
    </Popup>
  );
}

function Targets({ at, item }: { at: Point; item: Item }) {
  const { model } = useMap();
  const sources = useMemo(() => pickedWith(model, item.source), [model, item]);
  const everything = layOut(model, { query: "", folded: new Set(), problems: new Map() });
  return (
    <Picker at={at} label={`Map ${describe(sources)} to`} choices={targetsFor(model, everything, sources)} />
  );
}

function lookupChoices(model: MapModel): Choice[] {
  const job = currentJob();
  const map = job?.steps.find(({ element }) => element === model.step);
  if (!job || !map) return [];
  return job.steps
    .filter((step) => step !== map && !feeds(job, map, step))
    .flatMap((step) =>
      step.outputs.map((output) => {
        const from = referenceTo(step, output);
        return {
          key: from,
          title: from,
          aside: step.element.name,
          pick: () => addLookup(model, from, step.id),
        };
      }),
    );
}

function Actions({ at, item }: { at: Point; item: Item }) {
  const { model, locked } = useMap();
  const { element, card } = item;
  const [above, under] = [neighbourOf(model, element, -1), neighbourOf(model, element, 1)];
  return (
    <Menu
      label="Actions"
      at={at}
      onClose={close}
      items={[
        {
          title: "All settings",
          icon: SlidersHorizontal,
          run: () => useMapper.setState({ showsDetails: true, current: item.key }),
        },
        {
          title: "Move up",
          icon: ArrowUp,
          keys: "Alt+Up",
          disabled: locked || !above,
          run: () => moveTo(element, above),
        },
        {
          title: "Move down",
          icon: ArrowDown,
          keys: "Alt+Down",
          disabled: locked || !under,
          run: () => moveTo(element, under),
        },
        "-",
        {
          title: `Remove ${element.name}`,
          icon: Trash2,
          keys: "Delete",
          disabled: locked,
          run: () => remove(model, element, card),
        },
      ]}
    />
  );
}

export function Popups() {
  const { model } = useMap();
  const popup = useMapper((state) => state.popup);
  if (!popup) return null;
  if (popup.kind === "lookups")
    return <Picker at={popup.at} label="Look up in" choices={lookupChoices(model)} />;
  return popup.kind === "menu" ? <Actions {...popup} /> : <Targets {...popup} />;
}
