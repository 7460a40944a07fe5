/** What opens over other things. Each takes the focus, closes on Escape, and gives the focus back. */
import { ArrowLeft, type LucideIcon } from "lucide-react";
import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { Button, classes, IconButton } from "./controls";

export interface Point {
  x: number;
  y: number;
}

function useFocusReturn(): void {
  const [opener] = useState(document.activeElement);
  useLayoutEffect(
    () => () =>
      queueMicrotask(() => {
        if (document.activeElement === document.body && opener instanceof HTMLElement)
          opener.focus({ preventScroll: true });
      }),
    [opener],
  );
}

interface DialogProps {
  title: string;
  children: ReactNode;
  /** Buttons beside Cancel. Enter presses the one with `type="submit"`, which calls `onSubmit`. */
  actions?: ReactNode;
  wide?: boolean;
  onSubmit?: () => void;
  onClose: () => void;
}

export function Dialog({ title, children, actions, wide, onSubmit, onClose }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useFocusReturn();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      className={classes("dialog", wide && "wide")}
      aria-label={title}
      onClose={onClose}
      onKeyDown={(event) => event.stopPropagation()}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit?.();
        }}
      >
        <h2>{title}</h2>
        <div className="dialog-body">{children}</div>
        <footer>
          <Button onClick={onClose}>{actions ? "Cancel" : "Close"}</Button>
          {actions}
        </footer>
      </form>
    </dialog>
  );
}

/** A box at a point of the window, kept within it. It focuses its first control, and a click outside closes it. */
export function Popup({ at, children, onClose }: { at: Point; children: ReactNode; onClose: () => void }) {
  const popup = useRef<HTMLDivElement>(null);
  useFocusReturn();
  useLayoutEffect(() => {
    const box = popup.current;
    if (!box) return;
    box.showPopover();
    box.style.left = `${Math.max(8, Math.min(at.x, innerWidth - box.offsetWidth - 8))}px`;
    box.style.top = `${Math.max(8, Math.min(at.y, innerHeight - box.offsetHeight - 8))}px`;
    (box.querySelector<HTMLElement>("input, select, button:enabled") ?? box).focus();
  }, [at.x, at.y]);
  useLayoutEffect(() => {
    const closeIfOutside = ({ target }: Event) => {
      if (target instanceof Node && !popup.current?.contains(target)) onClose();
    };
    addEventListener("pointerdown", closeIfOutside, true);
    return () => removeEventListener("pointerdown", closeIfOutside, true);
  }, [onClose]);
  const onKeyDown = (event: KeyboardEvent) => {
    event.stopPropagation();
    if (event.key === "Escape") onClose();
  };
  return (
    <div
      ref={popup}
      className="popup"
      popover="manual"
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onContextMenu={(event) => event.preventDefault()}
    >
      {children}
    </div>
  );
}

export interface MenuItem {
  title: string;
  icon?: LucideIcon;
  keys?: string;
  disabled?: boolean;
  run: () => void;
}

/** `"-"` is a line between groups of items. */
export function Menu({
  label,
  at,
  items,
  onClose,
}: {
  label: string;
  at: Point;
  items: (MenuItem | "-")[];
  onClose: () => void;
}) {
  const step = (event: KeyboardEvent) => {
    const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
    const here = buttons.findIndex((button) => button === document.activeElement);
    const next = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined || event.key === "Tab") event.preventDefault();
    if (next !== undefined) buttons.at(next % buttons.length)?.focus();
    if (event.key === "Tab") onClose();
  };
  return (
    <Popup at={at} onClose={onClose}>
      <div role="menu" aria-label={label} className="menu" onKeyDown={step}>
        {items.map((item, index) =>
          item === "-" ? (
            <hr key={index} />
          ) : (
            <button
              key={index}
              type="button"
              role="menuitem"
              disabled={item.disabled}
              onPointerMove={(event) => event.currentTarget.focus()}
              onClick={() => {
                onClose();
                item.run();
              }}
            >
              {item.icon ? <item.icon /> : <span className="menu-gap" />}
              {item.title}
              {item.keys && <kbd aria-hidden>{item.keys}</kbd>}
            </button>
          ),
        )}
      </div>
    </Popup>
  );
}

/** The frame of a view that takes the canvas's place. `tools` follow the title in its bar. */
export function FullView({
  title,
  tools,
  children,
  onClose,
}: {
  title: string;
  tools?: ReactNode;
  children: ReactNode;
  onClose: () => void;
}) {
  const frame = useRef<HTMLElement>(null);
  useFocusReturn();
  useLayoutEffect(() => {
    if (!frame.current?.contains(document.activeElement)) frame.current?.focus();
  }, []);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.defaultPrevented) onClose();
  };
  return (
    <section ref={frame} className="full-view" aria-label={title} tabIndex={-1} onKeyDown={onKeyDown}>
      <header className="toolbar">
        <IconButton icon={ArrowLeft} label="Back" keys="Esc" onClick={onClose} />
        <h2 className="clip">{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}
