import type { ElementPath } from "../api/types";
import { openView } from "../store/store";
import { FullView } from "../ui/overlays";

export function MapEditor({ step }: { step: ElementPath }) {
  return (
    <FullView title="Map" onClose={() => openView(null)}>
      {step}
    </FullView>
  );
}
