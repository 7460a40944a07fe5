/** The commands that are on offer. A part registers its own for as long as it is shown, which binds their
 * keys and puts them in the list of shortcuts. */
import { useEffect, useRef } from "react";
import { create } from "zustand";

export interface Command {
  title: string;
  /** The heading that it is listed under. */
  group: string;
  /** Such as "Ctrl+Shift+Z", "F2" or "?". Ctrl stands for the command key too. The first is the one shown. */
  keys: string[];
  /** A selector for where the focus must be. Without one, keys that type or edit text are left to fields. */
  within?: string;
  /** Absent if the part handles the keys itself, and they are only listed. */
  run?: (event: KeyboardEvent) => void;
}

export const useCommandSets = create<{ current: Command[] }[]>(() => []);

export function useCommands(commands: Command[]): void {
  const set = useRef(commands);
  useEffect(() => {
    set.current = commands;
  });
  useEffect(() => {
    useCommandSets.setState((sets) => [...sets, set], true);
    return () => useCommandSets.setState((sets) => sets.filter((each) => each !== set), true);
  }, []);
}

export function isTyping(target: EventTarget | null): boolean {
  return (
    target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"))
  );
}

function keysOf(event: KeyboardEvent): string {
  const key =
    event.key === " "
      ? "Space"
      : event.key.length === 1
        ? event.key.toUpperCase()
        : event.key.replace("Arrow", "");
  const shifted = event.shiftKey && /^[A-Z]/.test(key);
  return [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", shifted && "Shift", key]
    .filter(Boolean)
    .join("+");
}

/** Runs the command for a key that nothing else has taken. The part that was shown last comes first. */
export function dispatchKey(event: KeyboardEvent): void {
  const { target } = event;
  if (event.defaultPrevented || !(target instanceof Element)) return;
  const keys = keysOf(event);
  if (isTyping(target) && !/^Ctrl\+|\bF\d+$/.test(keys)) return;
  // A search box is no part of the job, so it keeps the browser's own undo.
  if (target.matches("[type=search], .cm-textfield") && /\+[YZ]$/.test(keys)) return;
  const command = useCommandSets
    .getState()
    .flatMap((set) => set.current)
    .findLast(
      (each) => each.run && each.keys.includes(keys) && (!each.within || target.closest(each.within)),
    );
  if (!command) return;
  event.preventDefault();
  command.run?.(event);
}
