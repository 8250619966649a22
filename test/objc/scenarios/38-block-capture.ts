import type { Weak } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

let saved: (() => void) | undefined;

function capture(): void {
  let strong: Probe | undefined = new Probe("strong");
  const target = new Probe("weak");
  const weak: Weak<Probe> = target;
  let shared: Probe | undefined = new Probe("shared-1");
  const byValue = strong;
  saved = () => {
    mark(`block sees ${nameOf(byValue)} ${nameOf(weak)} ${nameOf(shared)}`);
    shared = undefined;
  };
  shared = new Probe("shared-2");
  strong = undefined;
  mark(`leaving scope with ${nameOf(target)}`);
}

function main(): void {
  capture();
  saved?.();
  mark("dropping block");
  saved = undefined;
  mark("end");
}
main();
