// Runs tsarc as a user does: a real process, in a folder outside the checkout.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const corpus = join(root, "test/corpus");
export const cli = join(root, "dist/cli/main.js");

export interface Outcome {
  status: number | string;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
}

/** The status is the exit code, or the name of the signal. */
export function exec(command: string, args: string[], { cwd = root, env, input }: RunOptions = {}): Promise<Outcome> {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity };
    const child = execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ status: error?.signal ?? error?.code ?? 0, stdout, stderr }),
    );
    child.stdin?.end(input);
  });
}

export const nodePath = process.execPath;

export const node = (args: string[], options?: RunOptions) => exec(nodePath, args, options);

export const tsarc = (args: string[], options?: RunOptions) => node([cli, ...args], options);

/** Objects are written as JSON. */
export type Files = Record<string, string | object>;

export function write(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** A new folder with these files, and with links to these of the checkout's packages. It is removed after the run. */
export function makeFolder(files: Files = {}, packages: string[] = []): string {
  const folder = mkdtempSync(join(process.env.TSARC_TEST_DIR!, "case-"));
  write(folder, files);
  for (const name of packages) {
    const link = join(folder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(root, "node_modules", name), link, "junction");
  }
  return folder;
}
