/** The small controls that every part of the page uses. Icons are those of lucide-react. */
import { CircleAlert, CircleCheck, Info, Search, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ComponentProps, KeyboardEvent, ReactNode } from "react";

export type Tone = "plain" | "accent" | "ok" | "warning" | "error";

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

type ButtonProps = ComponentProps<"button"> & { icon?: LucideIcon; look?: "primary" | "quiet" | "danger" };

export function Button({ icon: Icon, look, className, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={classes("button", look, className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  keys,
  className,
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string; keys?: string }) {
  return (
    <Button
      look="quiet"
      className={classes("icon", className)}
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      {...rest}
    />
  );
}

type InputProps = Omit<ComponentProps<"input">, "onChange"> & {
  label: string;
  value: string;
  onChange: (value: string) => void;
};

export function TextInput({ label, onChange, className, ...rest }: InputProps) {
  return (
    <input
      className={classes("input", className)}
      aria-label={label}
      spellCheck={false}
      autoComplete="off"
      onChange={(event) => onChange(event.target.value)}
      {...rest}
    />
  );
}

export function SearchInput({ className, ...rest }: InputProps) {
  return (
    <span className={classes("search", className)}>
      <Search />
      <TextInput type="search" placeholder={rest.label} {...rest} />
    </span>
  );
}

type SelectProps = Omit<ComponentProps<"select">, "onChange"> & {
  label: string;
  value: string;
  options: readonly (string | { value: string; label: string })[];
  onChange: (value: string) => void;
};

export function Select({ label, options, onChange, className, ...rest }: SelectProps) {
  const items = options.map((option) =>
    typeof option === "string" ? { value: option, label: option } : option,
  );
  return (
    <select
      className={classes("input", className)}
      aria-label={label}
      onChange={(event) => onChange(event.target.value)}
      {...rest}
    >
      {items.map((item) => (
        <option key={item.value} value={item.value}>
          {item.label}
        </option>
      ))}
    </select>
  );
}

export function Checkbox({
  label,
  onChange,
  ...rest
}: Omit<ComponentProps<"input">, "onChange"> & { label: string; onChange: (checked: boolean) => void }) {
  return (
    <label className="checkbox">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {label}
    </label>
  );
}

interface TabsProps<Id> {
  label: string;
  tabs: readonly { id: Id; title: string; extra?: ReactNode }[];
  value: Id | null;
  onChange: (id: Id) => void;
  /** Drawn as a switch between ways of seeing one thing. */
  segmented?: boolean;
}

export function Tabs<Id extends string>({ label, tabs, value, onChange, segmented }: TabsProps<Id>) {
  const current = Math.max(
    0,
    tabs.findIndex((tab) => tab.id === value),
  );
  const step = (event: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    const index = (current + by + tabs.length) % tabs.length;
    const tab = tabs[index];
    event.currentTarget.querySelectorAll("button")[index]?.focus();
    if (tab) onChange(tab.id);
  };
  return (
    <div
      role="tablist"
      aria-label={label}
      className={classes("tabs", segmented && "segmented")}
      onKeyDown={step}
    >
      {tabs.map((tab, index) => (
        <button
          key={tab.id}
          type="button"
          role="tab"
          aria-selected={tab.id === value}
          tabIndex={index === current ? 0 : -1}
          onClick={() => onChange(tab.id)}
        >
          {tab.title}
          {tab.extra}
        </button>
      ))}
    </div>
  );
}

export function Badge({ tone = "plain", ...rest }: ComponentProps<"span"> & { tone?: Tone }) {
  return <span className={`badge tone-${tone}`} {...rest} />;
}

const TONE_ICONS = { plain: Info, accent: Info, ok: CircleCheck, warning: TriangleAlert, error: CircleAlert };

/** A message across the top of a panel. */
export function Banner({
  tone = "plain",
  children,
  actions,
}: {
  tone?: Tone;
  children: ReactNode;
  actions?: ReactNode;
}) {
  const Icon = TONE_ICONS[tone];
  return (
    <div className={`banner tone-${tone}`} role={tone === "error" || tone === "warning" ? "alert" : "status"}>
      <Icon />
      <p>{children}</p>
      {actions}
    </div>
  );
}

/** Fills a panel that has nothing to show, and says what to do about that. */
export function Empty({
  icon: Icon,
  title,
  children,
  actions,
}: {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}) {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <h3>{title}</h3>
      {children && <p>{children}</p>}
      {actions}
    </div>
  );
}
