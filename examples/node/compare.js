// Runs the same program twice: as it is, and with tsarc.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const cwd = fileURLToPath(new URL("../..", import.meta.url));

for (const { title, flags } of [
  { title: "Without tsarc", flags: [] },
  { title: "With tsarc", flags: ["--import", "tsarc/register"] },
]) {
  const args = [...flags, "examples/node/count-coins.js"];
  console.log(`${title}: node ${args.join(" ")}`);
  console.log(execFileSync(process.execPath, args, { cwd, encoding: "utf8" }).replace(/^(?=.)/gm, "  "));
}
