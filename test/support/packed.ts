// The package as users get it.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { exec, makeFolder, root, type RunOptions } from "./index.ts";

/** Gives the command's stdout, or throws with all that it printed. */
export async function succeed(command: string, args: string[], cwd: string, env?: RunOptions["env"]) {
  const { status, stdout, stderr } = await exec(command, args, { cwd, env });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** What a fresh clone would hold. Packing the checkout itself would rebuild `dist` under the other tests. */
export function copySources(folder = makeFolder()) {
  const names = [
    "src",
    "docs",
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    "LICENSE",
    "README.md",
    ".gitignore",
  ];
  for (const name of names) cpSync(join(root, name), join(folder, name), { recursive: true });
  return folder;
}

/** Gives the path of a new tarball. */
export async function pack() {
  const folder = copySources(makeFolder({}, ["typescript", "@types/node", ".bin"]));
  await succeed("npm", ["pack"], folder);
  return join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".tgz"))!,
  );
}

export const installFlags = ["--prefer-offline", "--no-audit", "--no-fund"];
