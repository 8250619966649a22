import { execFileSync, spawn } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { cli, makeFolder, nodePath } from "../support/index.ts";

/** Each line is within the limits, and together they keep TypeScript's checker busy for minutes. */
const slow = Array.from(
  { length: 1500 },
  (_, i) => `export const a${i} = ${"[".repeat(60)}new (class extends Managed { n${i} = 1 })()${"]".repeat(60)};`,
);

function processes() {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,time=,args="], { encoding: "utf8" })
    .trim()
    .split("\n");
  return lines
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, state, time, ...args]) => ({ pid: +pid, parent: +parent, state, time, args }))
    .filter(({ state }) => !state.startsWith("Z"));
}

function descendants(pid, all = processes()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid, all)]);
}

test.skipIf(process.platform === "win32").for(["check", "run"])(
  "%s leaves no process behind on SIGTERM",
  async (name) => {
    const cwd = makeFolder({ "main.ts": [`import { Managed } from "tsarc";`, ...slow].join("\n") });
    const command = spawn(nodePath, [cli, name, "main.ts"], { cwd, stdio: "ignore" });
    onTestFinished(() => void command.kill());
    const isBusyChecker = ({ args, time }) => args.includes("--api") && /[2-9]/.test(time.split(".")[0]);
    await vi.waitUntil(() => descendants(command.pid).some(isBusyChecker), { timeout: 120_000, interval: 200 });

    const started = new Set(descendants(command.pid).map(({ pid }) => pid));
    command.kill("SIGTERM");
    await vi.waitFor(() => expect(processes().filter(({ pid }) => started.has(pid))).toEqual([]), { timeout: 15_000 });
  },
);
