import type { Component } from "../api/types";
import { nextOutput } from "../graph/job";
import { useDesigner } from "../store/store";
import { ChoiceList, type Choice } from "../ui/ChoiceList";
import { addStep, type Destination } from "./actions";
import { currentJob, soleStep } from "./current";
import { StepIcon } from "./icons";
import { byFamily, findComponents } from "./search";
import { focusCanvas, useCanvas } from "./state";

/** A step that needs rows goes on from the selected one. */
export function afterSelection(component: Component): Destination {
  const [job, step] = [currentJob(), soleStep()];
  const port = job && step && nextOutput(job, step);
  return step && port && component.inputs.some((input) => !input.optional)
    ? { from: { step: step.key, port } }
    : {};
}

export function componentChoice(component: Component, pick: () => void): Choice {
  const { name, summary } = component;
  return { key: name, title: name, detail: summary, icon: <StepIcon component={component} />, pick };
}

function paletteChoice(component: Component): Choice {
  return {
    ...componentChoice(component, () => {
      addStep(component, afterSelection(component));
      focusCanvas();
    }),
    onDragStart: (event) => {
      event.dataTransfer.setData("text/plain", `<${component.name}/>`);
      useCanvas.setState({ carried: component });
      addEventListener("dragend", () => useCanvas.setState({ carried: null, target: null }), { once: true });
    },
  };
}

export function Palette() {
  const components = useDesigner((state) => state.catalogue?.components) ?? [];
  const find = (query: string): Choice[] =>
    query
      ? findComponents(components, query).map(paletteChoice)
      : byFamily(components).flatMap(([family, members]) =>
          members.map((component) => ({
            ...paletteChoice(component),
            group: family.charAt(0).toUpperCase() + family.slice(1),
            detail: undefined,
            tooltip: component.summary,
          })),
        );
  return <ChoiceList label="Search steps" find={find} />;
}
