import { useCommandSets } from "../ui/commands";
import { Dialog } from "../ui/overlays";

/** The four arrows are one key here. */
function shownKeys(keys: string[]): string[] {
  const [first = ""] = keys;
  return keys.length === 4 && first.endsWith("Left") ? [first.replace("Left", "Arrows")] : keys.slice(0, 3);
}

export function Shortcuts({ onClose }: { onClose: () => void }) {
  const commands = useCommandSets().flatMap((set) => set.current);
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={onClose}>
      <div className="shortcuts">
        {[...new Set(commands.map(({ group }) => group))].map((group) => (
          <section key={group}>
            <h3 className="caption">{group}</h3>
            {commands
              .filter((command) => command.group === group)
              .map(({ title, keys }) => (
                <p key={title}>
                  <span className="spacer">{title}</span>
                  {shownKeys(keys).map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </p>
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
