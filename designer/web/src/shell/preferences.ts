/** How the user has arranged the page. The browser keeps it. */
import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "system" | "light" | "dark";
export type Mode = "canvas" | "both" | "text";

interface Preferences {
  theme: Theme;
  mode: Mode;
  libraryShown: boolean;
  sideWidth: number;
  dockHeight: number;
}

export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({
      theme: "system",
      mode: "canvas",
      libraryShown: true,
      sideWidth: 350,
      dockHeight: 250,
    }),
    { name: "preferences" },
  ),
);

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme(): void {
  const { theme } = usePreferences.getState();
  document.documentElement.dataset.theme =
    theme === "system" ? (systemIsDark.matches ? "dark" : "light") : theme;
}

applyTheme();
systemIsDark.addEventListener("change", applyTheme);
usePreferences.subscribe(applyTheme);

export function showText(): void {
  usePreferences.setState(({ mode }) => ({ mode: mode === "canvas" ? "both" : mode }));
}
