// Moves through parameters and promises. Each function on the way keeps its reference until the call ends, but will
// not use it again. Those references are recorded, so that the call that frees the value can tell them from owners.
import { type Frame, release } from "./frame.ts";
import { Flag, type Header, headerOf, type Slots } from "./header.ts";
import { misuse } from "./release.ts";
import { shared } from "./shared.ts";

/** A reference that will not be used again, for as long as its slot still holds it. */
interface Spent {
  slots: Slots;
  index: number;
  header: Header;
}

/** For each value that is on its way to a call that frees it. */
const spent = shared("spent", new WeakMap<Header, Spent[]>());

const isHeld = ({ slots, index, header }: Spent): boolean => slots[index] === header;

function spend(list: Spent[], slots: Slots, index: number): void {
  const header = slots[index];
  if (header === undefined) return;
  if (!list.some((each) => each.slots === slots && each.index === index && each.header === header))
    list.push({ slots, index, header });
}

function spentOn(header: Header): Spent[] {
  if (!spent.has(header)) spent.set(header, []);
  return spent.get(header)!;
}

/** How many references a moved parameter may have. Only a compiled caller can say, so without one there is no limit. */
export function ownersAllowed(frame: Frame, header: Header | undefined): number {
  const list = header && spent.get(header);
  if (list === undefined) return Infinity;
  spend(list, frame, frame.indexOf(header));
  return list.filter((each) => each.header === header && isHeld(each)).length;
}

/** Checks that nothing else owns a value that is about to be moved. */
export function sole<T>(value: T, owners = 1): T {
  const header = headerOf(value);
  if (header !== undefined && header.count > owners) {
    throw misuse("is given to a call that frees it, but something else still owns it. Give the call its own.", header);
  }
  return value;
}

/** An argument for a parameter that is moved. `forwarded`: it is a parameter itself. */
export function moving<T>(frame: Frame, value: T, forwarded?: boolean): T {
  const header = headerOf(value);
  // Others may own a promise until it settles.
  if (header === undefined || header.flags & Flag.PROMISE) return value;
  sole(value, forwarded ? ownersAllowed(frame, header) : 1);
  if (!forwarded || spent.has(header)) spend(spentOn(header), frame, frame.indexOf(header));
  return value;
}

/** Empties those of the `dead` slots that share `value`, or an element of it, which is about to be moved. */
export function unalias<T>(frame: Frame, value: T, ...dead: number[]): T {
  const header = headerOf(value);
  if (header === undefined) return value;
  const moved = header.flags & Flag.LIBRARY ? [header] : [header, ...(header.edges ?? [])];
  for (const slot of dead) if ((frame[slot]?.count ?? 0) > 1 && moved.includes(frame[slot])) release(frame, slot);
  return value;
}

/** A promise whose result will be moved. Which of the `dead` slots share that result is not known yet. */
export function movingPromise<T>(frame: Frame, value: T, ...dead: number[]): T {
  const header = headerOf(value);
  if (header === undefined) return value;
  const list = spentOn(header);
  for (const slot of dead) spend(list, frame, slot);
  return value;
}

/** `job[index]` holds a promise, whose `result` is about to be given to a callback that moves it. */
export function movingResult(job: Slots, index: number, result: unknown): void {
  const [promise, header] = [job[index], headerOf(result)];
  const known = promise && spent.get(promise);
  if (known === undefined || header === undefined) return;
  const list = known.filter(isHeld);
  spend(list, job, index);
  // What a promise owns is spent once every reference to that promise is.
  const counts = new Map<Header, number>();
  for (const { header: each } of list) {
    counts.set(each, (counts.get(each) ?? 0) + 1);
    if (each.flags & Flag.PROMISE && counts.get(each) === each.count)
      each.edges?.forEach((_, at, edges) => spend(list, edges, at));
  }
  spent.set(header, list);
}
