// @tsarc manual
import { autorelease } from "tsarc";
import { Probe } from "./probe.ts";

export function newest(): Probe {
  return autorelease(new Probe("newest"));
}

export function buried(): Probe {
  const result = autorelease(new Probe("buried"));
  Probe.named("cover");
  return result;
}
