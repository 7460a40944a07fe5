import "./ui/tokens.css";
import "./ui/controls.css";
import { createRoot } from "react-dom/client";
import { startSession } from "./files/session";
import { App } from "./shell/App";
import { startAnalysis } from "./store/analysis";

startAnalysis();
void startSession();
createRoot(document.getElementById("root") ?? document.body).render(<App />);
