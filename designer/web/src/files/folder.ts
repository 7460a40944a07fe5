/** The files of the folder that is served. Paths are relative to it. */
import { create } from "zustand";
import { ask, messageOf } from "../api/client";
import { notify } from "../ui/notices";

export interface FolderFile {
  path: string;
  kind: "job" | "talend" | "copybook" | "data";
  size: number;
}

interface Folder {
  /** Its name; null until the server has told. */
  folder: string | null;
  files: FolderFile[];
  /** It has more files than are listed. */
  more: boolean;
}

export const useFolder = create<Folder>(() => ({ folder: null, files: [], more: false }));

export async function listFolder(): Promise<void> {
  try {
    useFolder.setState(await ask<Folder>("files"));
  } catch (error) {
    notify(messageOf(error), "error");
  }
}

/** With its slash, or empty. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

export function nameOf(path: string): string {
  return path.slice(folderOf(path).length);
}

/** A path as the job at `jobPath` writes it, from the folder. */
export function resolvePath(jobPath: string, written: string): string {
  const parts: string[] = [];
  for (const part of (written.startsWith("/") ? written : folderOf(jobPath) + written).split("/")) {
    if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

export function isJob({ kind }: FolderFile): boolean {
  return kind === "job" || kind === "talend";
}
