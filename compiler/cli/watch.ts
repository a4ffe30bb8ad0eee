import { type FSWatcher, watch } from "node:fs";
import { TOOLSET_FILES } from "../project/analyze.js";
import { type ProjectFiles, readProjectFiles } from "./project-files.js";

/** An editor's save is several events. */
const QUIET_MS = 30;

/** Calls back with the project's files now, and again after each change. Runs until the process ends. */
export function watchProject(directory: string, onFiles: (files: ProjectFiles) => void): Promise<never> {
  return new Promise((_, reject) => {
    let watchers: FSWatcher[] = [];
    let timer: NodeJS.Timeout | undefined;
    const schedule = () => {
      clearTimeout(timer);
      timer = setTimeout(refresh, QUIET_MS);
    };
    // Folders are watched one by one and anew each time: recursive watching loses track of replaced files on Linux.
    const observe = (folder: string, matters: (name: string) => boolean) => {
      try {
        return watch(folder, (_event, name) => (name === null || matters(name)) && schedule()).on("error", schedule);
      } catch (thrown) {
        if ((thrown as NodeJS.ErrnoException).code === "ENOENT" && folder !== directory) return [];
        throw thrown;
      }
    };
    let watched = "";
    const refresh = () => {
      try {
        const files = readProjectFiles(directory);
        const previous = watchers;
        watchers = [
          observe(directory, (name) => name === "definitions" || TOOLSET_FILES.includes(name)),
          ...files.folders.map((folder) =>
            observe(folder, (name) => !name.startsWith(".") && !/\.(?:tmp|m?[jt]s)$/.test(name)),
          ),
        ].flat();
        for (const watcher of previous) watcher.close();
        // A new folder may have been filled between being read and being watched, so it is read once more.
        const isSettled = watched === files.folders.join();
        watched = files.folders.join();
        if (isSettled) onFiles(files);
        else refresh();
      } catch (thrown) {
        reject(thrown);
      }
    };
    refresh();
  });
}
