import { Probe, mark, nameOf } from "./probe.ts";

function look(first: Probe, second?: Probe): boolean {
  mark(`looking at ${nameOf(first)} ${nameOf(second)}`);
  return true;
}

function main(): void {
  (look(new Probe("A"), new Probe("B")), mark("same expression"));
  mark("next statement");
  let kept: Probe | undefined = new Probe("C").copy().copy();
  mark(`kept ${nameOf(kept)}`);
  if (look(new Probe("condition"))) {
    mark("body");
  }
  kept = undefined;
  mark("end");
}
main();
