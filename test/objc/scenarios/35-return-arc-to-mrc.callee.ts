import { Probe } from "./probe.ts";

export function thing(): Probe {
  return new Probe("not-owned");
}

export function newThing(): Probe {
  return new Probe("owned");
}
