// What a command costs, with every process that it starts. Processor time and memory are sampled, and need Linux.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { root } from "../row.ts";

export interface Usage {
  wallMs: number;
  cpuMs: number;
  peakMiB: number;
  stdout: string;
}

/** Inside the checkout, so that the generated projects find its packages. */
export const scratch = join(root, ".scratch/bench-compiler");
export const cache = join(scratch, "cache");
export const tsarc = join(root, "dist/cli/main.js");

const TICK_MS = 10;
const PAGE_MIB = 4096 / 2 ** 20;

/** The process and its descendants. One that ends meanwhile is left out. */
function sample(pid: string): { pid: string; cpuMs: number; mib: number }[] {
  try {
    // These are the fields from the third on, as proc(5) numbers them.
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").map(Number);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return [
      { pid, cpuMs: (fields[11] + fields[12]) * TICK_MS, mib: fields[21] * PAGE_MIB },
      ...children.flatMap(sample),
    ];
  } catch {
    return [];
  }
}

export async function usageOf(cwd: string, ...args: string[]): Promise<Usage> {
  const start = performance.now();
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, PROBE: "0", TSARC_CACHE_DIR: cache } });
  const times = new Map<string, number>();
  let peakMiB = 0;
  const timer = setInterval(() => {
    const processes = sample(String(child.pid));
    for (const { pid, cpuMs } of processes) times.set(pid, cpuMs);
    peakMiB = Math.max(peakMiB, sum(processes.map(({ mib }) => mib)));
  }, 2 * TICK_MS);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  clearInterval(timer);
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return { wallMs: performance.now() - start, cpuMs: sum([...times.values()]), peakMiB, stdout };
}

const sum = (values: number[]): number => values.reduce((total, each) => total + each, 0);
