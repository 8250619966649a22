// Installs the packed package beside the tools that this folder's package.json names.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { makeFolder } from "../support/index.ts";
import { installFlags, pack, succeed } from "../support/packed.ts";

export default async function setup() {
  const folder = makeFolder();
  for (const name of ["package.json", "package-lock.json"]) cpSync(join(import.meta.dirname, name), join(folder, name));
  await succeed("npm", ["install", ...installFlags, await pack()], folder);
  process.env.TSARC_TEST_TOOLS = folder;
}
