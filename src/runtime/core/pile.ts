// Warns when values pile up because they go to foreign code in a long task, during which no finalizer can run.
import type { Header, Slots } from "./header.ts";
import { MEGABYTE, pressure } from "./pressure.ts";
import { shared } from "./shared.ts";

/** How much has to pile up, after the collector is due, before the warning is printed. */
const WORTH_SAYING = 128 * MEGABYTE;
/** Fewer escapes than this do not suggest a loop. */
const FEW = 4;

const state = shared("pile", { given: [] as Slots[], checkAt: WORTH_SAYING, hasSaid: false });

/** Records `slots`, which the collector was given while it was due, and warns once if too much has piled up. */
export function checkPile(slots: Slots): void {
  if (state.hasSaid || state.given.push(slots) < FEW) return;
  const excess = pressure.collector.bytes - pressure.collector.allowance;
  if (excess < state.checkAt) return;
  state.checkAt = excess * 1.25;
  const bytes = keptOnlyBy(state.given);
  if (bytes < WORTH_SAYING) return;
  state.hasSaid = true;
  console.error(
    `tsarc: at least ${Math.floor(bytes / MEGABYTE)} MB of native memory has gone to code that tsarc does not compile, ` +
      `and none of it can be freed until this task ends.\n${place()}\n` +
      "  fix: If that code only borrows the value, pass bridge(value). Otherwise let the loop yield now and then, " +
      "with `await new Promise((resolve) => setTimeout(resolve))`.",
  );
}

export function forgetPile(): void {
  state.given = [];
  state.checkAt = WORTH_SAYING;
}

/** The weight of what would be freed if these references went. */
function keptOnlyBy(given: Slots[]): number {
  const left = new Map<Header, number>();
  const lists = [...given];
  let bytes = 0;
  for (const list of lists) {
    for (const header of list) {
      if (header === undefined) continue;
      const count = (left.get(header) ?? header.count) - 1;
      left.set(header, count);
      if (count !== 0) continue;
      bytes += header.extra?.weight ?? 0;
      if (header.edges !== undefined) lists.push(header.edges);
    }
  }
  return bytes;
}

/** The innermost frames that are not the runtime's. In a bundle, which has one file for both, it is all of them. */
export function place(): string {
  const { stackTraceLimit } = Error;
  Reflect.set(Error, "stackTraceLimit", 30);
  const frames = (new Error().stack ?? "").split("\n").filter((line) => /:\d+/.test(line));
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  const home = /([^\s(]*)runtime[/\\]core[/\\]pile\./.exec(frames[0] ?? "")?.[1];
  const isOwn = (line: string): boolean => line.includes(`${home}runtime`) || line.includes(`${home}notes`);
  return (home === undefined ? frames : frames.filter((line) => !isOwn(line)).slice(0, 3)).join("\n");
}
