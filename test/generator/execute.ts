// Runs one build of a workspace's programs, in a process of its own.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Program } from "./program.ts";
import { runnablePath } from "./styles.ts";
import { isForeign, type Workspace } from "./workspace.ts";

export type Build = "source" | "naive" | "optimised";

export interface Run {
  throwAt: number;
  log: string[];
  faults: string[];
  /** Alive at its end: after the JavaScript collector if the program has anything foreign, and otherwise without it. */
  live: number[];
}

/** A process that takes this long is in an endless loop. */
const PATIENCE = 120_000;

/** Optimised code may keep the objects that it has seen, which would look like a leak. */
const NODE_OPTIONS = ["--expose-gc", "--no-opt", "--single-threaded-gc"];

/** Gives each program's runs, or why it could not run. A batch that kills the process is halved to find the cause. */
export async function execute(
  workspace: Workspace,
  build: Build,
  programs: Program[],
  indices: number[],
): Promise<Map<number, Run[] | string>> {
  if (indices.length === 0) return new Map();
  const url = (path: string): string => `./${build}/${runnablePath(path)}`;
  const jobs = indices.map((index) => {
    const { main, other, topLevel } = workspace.groups.find((group) => group.indices.includes(index))!;
    const { chances, flavour } = programs[index];
    const handle = flavour === "scoped" ? "Port" : "Tile";
    const foreign = isForeign(workspace.texts[index]);
    const readsBuffer = /\bbuffer\b|keepBytes/.test(workspace.texts[index]);
    return { index, main: url(main), other: url(other), topLevel, chances, handle, foreign, readsBuffer };
  });
  try {
    const options = { cwd: workspace.root, timeout: PATIENCE, maxBuffer: Infinity };
    const running = promisify(execFile)(process.execPath, [...NODE_OPTIONS, "runner.js"], options);
    running.child.stdin!.end(JSON.stringify({ build, jobs }));
    const results: (Run[] | string)[] = JSON.parse((await running).stdout);
    return new Map(indices.map((index, i) => [index, results[i]]));
  } catch (error) {
    if (indices.length === 1) return new Map([[indices[0], String(error)]]);
    const half = indices.length >> 1;
    const first = await execute(workspace, build, programs, indices.slice(0, half));
    return new Map([...first, ...(await execute(workspace, build, programs, indices.slice(half)))]);
  }
}
