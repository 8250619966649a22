// A folder of programs for one test file. It is inside the package, so that "tsarc" and the libraries resolve.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";

export const root = join(import.meta.dirname, "../..");

export class Sandbox {
  readonly folder: string;

  /** Make it at the top of a test file or a `describe`: it is removed after their tests. */
  constructor(files: Record<string, string> = {}) {
    mkdirSync(join(root, ".scratch"), { recursive: true });
    this.folder = mkdtempSync(join(root, ".scratch", "test "));
    afterAll(() => rmSync(this.folder, { recursive: true, force: true }));
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, text: string): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  node(...args: string[]): { status: number | null; stdout: string; stderr: string } {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd: this.folder,
      encoding: "utf8",
      timeout: 120_000,
      maxBuffer: Infinity,
    });
    return { status, stdout, stderr };
  }

  /** Runs modules one after another in one process, each in a task of its own, and returns the lines each printed. */
  runEach(modules: string[], ...flags: string[]): Map<string, string[]> {
    this.write(
      "run-each.js",
      `for (const name of ${JSON.stringify(modules)}) {
        await import("./" + name).catch((error) => console.log("uncaught:", error?.message));
        await new Promise((resolve) => setTimeout(resolve));
        console.log("\\f");
      }`,
    );
    const { status, stdout, stderr } = this.node(...flags, "run-each.js");
    if (status !== 0) throw new Error(`${modules[stdout.split("\f").length - 1]} ended the process:\n${stderr}`);
    const outputs = stdout.split("\f\n");
    return new Map(modules.map((name, index) => [name, outputs[index]!.split("\n").slice(0, -1)]));
  }
}
