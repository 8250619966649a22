import { autoreleasepool, out } from "tsarc";
import type { Out } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

function run(name: string, succeeding: boolean, error?: Out<Probe>): boolean {
  mark(`callee sees ${error ? nameOf(error.value) : "no slot"}`);
  if (error) error.value = new Probe(name);
  mark("callee returns");
  return succeeding;
}

function main(): void {
  let error: Probe | undefined = new Probe("previous");
  autoreleasepool(() => {
    run("first", true, out(error));
    mark(`written back on success too: ${nameOf(error)}`);
    run("second", false, out(error));
    run("never", false);
    mark("closing pool");
  });
  mark(`still holds ${nameOf(error)}`);
  error = undefined;
  mark("end");
}
main();
