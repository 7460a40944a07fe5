import { openView, type View } from "../store/store";
import { FullView } from "../ui/overlays";

export function Workbench({ view }: { view: View & { kind: "workbench" } }) {
  return (
    <FullView title="Workbench" onClose={() => openView(null)}>
      {view.data}
    </FullView>
  );
}
