// Runs the same program twice: with its types only stripped, and compiled by tsarc.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const program = fileURLToPath(new URL("count-coins.ts", import.meta.url));

for (const [title, loader] of [
  ["Without tsarc", "tsx"],
  ["With tsarc", "tsarc/register"],
]) {
  console.log(`${title}: node --import ${loader} examples/node/count-coins.ts`);
  const output = execFileSync(process.execPath, ["--import", import.meta.resolve(loader), program], {
    encoding: "utf8",
  });
  console.log(output.replace(/^(?=.)/gm, "  "));
}
