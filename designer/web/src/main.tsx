import "./ui/tokens.css";
import "./ui/controls.css";
import { createRoot } from "react-dom/client";
import { App } from "./shell/App";
import { startAnalysis } from "./store/analysis";

startAnalysis();
createRoot(document.getElementById("root") ?? document.body).render(<App />);
