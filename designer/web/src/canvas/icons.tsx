/** The icon of a step: its family's, unless a word of its name has a more telling one. */
import {
  ArrowDownUp,
  Binary,
  Box,
  Braces,
  Code,
  Database,
  File,
  FileInput,
  FileOutput,
  FolderOpen,
  Funnel,
  GitCompareArrows,
  Globe,
  Inbox,
  Merge,
  Repeat,
  Rows3,
  ScrollText,
  Shuffle,
  Sigma,
  SquareTerminal,
  TriangleAlert,
  Variable,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import type { Component } from "../api/types";

const OF_FAMILY: Record<string, LucideIcon | undefined> = {
  files: File,
  mainframe: Binary,
  rows: Rows3,
  databases: Database,
  network: Globe,
  messages: Inbox,
  control: Workflow,
  system: SquareTerminal,
  context: Variable,
  code: Code,
};

const OF_NAME: [RegExp, LucideIcon][] = [
  [/^file-input-(?!ebcdic)/, FileInput],
  [/^file-output-/, FileOutput],
  [/^map$/, Shuffle],
  [/^(filter|sample|unique|first-seen)$/, Funnel],
  [/^sort$/, ArrowDownUp],
  [/^aggregate$/, Sigma],
  [/^unite$/, Merge],
  [/^change-/, GitCompareArrows],
  [/json|xml-field/, Braces],
  [/^log-/, ScrollText],
  [/^(die|warn|assert)$/, TriangleAlert],
  [/^(loop|for-each)$/, Repeat],
  [/^(file-list|watch-folder)$/, FolderOpen],
];

export function StepIcon({ component }: { component: Component | undefined }) {
  const Icon =
    OF_NAME.find(([pattern]) => pattern.test(component?.name ?? ""))?.[1] ??
    OF_FAMILY[component?.family ?? ""] ??
    Box;
  return (
    <span className="step-icon">
      <Icon />
    </span>
  );
}
