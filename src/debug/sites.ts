// Finds the place in the user's code that is calling the runtime now.
import { parseStack } from "error-stack-parser-es/lite";

export interface Site {
  /** A path, or a URL in a browser. */
  file: string;
  line: number;
  column: number;
}

/** There is no frame of the user's on the stack: a drain by the run loop, or a finalizer. */
export const NOWHERE: Site = { file: "", line: 0, column: 0 };

interface StackEntry {
  site: Site;
  /** The frame is tsarc's or the host's, and so is never a site. */
  internal: boolean;
  /** The class whose constructor the frame is in. */
  constructs: string | undefined;
  /** The frame is in a method that only the functions of API notes call. */
  servesNotes?: boolean;
}

/** Stands for the class in the frame of field initialisers, whose constructor is the next frame. */
const INITIALISER = "<instance_members_initializer>";

const MAX_DEPTH = 200;
const SUITE_DEPTH = 16;
/** How deep recent traces below each function had to go. A trace costs by the frame, so the next starts that deep. */
const depths = new Map<Function, number>();

const sites = new Map<string, Site>();
/** A library's source map may lead out of its folder. */
const mappedFromLibrary = new Set<Site>();
/** A project's notes are copied in after a module's last line, so its source map leads from them to its last word. */
const inNotes = new Set<Site>();
/** By script and offset, so that source maps are consulted once for each place. */
const frames = new Map<string, Map<number, StackEntry>>();

/** The stack below `top`, as the host prints it (through source maps), or as `prepare` returns it. */
function trace(top: Function, depth: number, prepare?: (error: Error, calls: NodeJS.CallSite[]) => unknown): unknown {
  // oxlint-disable-next-line typescript/unbound-method -- only saved and put back
  const { stackTraceLimit, prepareStackTrace } = Error;
  Error.stackTraceLimit = depth;
  if (prepare) Error.prepareStackTrace = prepare;
  try {
    const holder: { stack?: unknown } = {};
    Error.captureStackTrace(holder, top);
    return holder.stack;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    if (prepare) Error.prepareStackTrace = prepareStackTrace;
  }
}

function unformatted(_error: Error, calls: NodeJS.CallSite[]): NodeJS.CallSite[] {
  return calls;
}

function pathOf(file: string): string {
  const path = file.startsWith("file:") ? decodeURIComponent(new URL(file).pathname) : file;
  return path.replaceAll("\\", "/").replace(/^\/(?=[A-Za-z]:)/, "");
}

/** The folder above this file's, as traces spell it. */
const home = pathOf(parseStack(new Error().stack ?? "")[0]?.file ?? "").replace(/debug\/sites\.[jt]s.*$/, "");

function isInternal(file: string): boolean {
  return !/[/.]/.test(file) || file.startsWith("node:") || file.startsWith(home) || file.includes("/tsarc/dist/");
}

function parseFrame(line: string, constructs: string | undefined): StackEntry {
  const [parsed] = parseStack(line);
  if (parsed?.line === undefined) return { site: NOWHERE, internal: true, constructs };
  const site = { file: pathOf(parsed.file ?? ""), line: parsed.line, column: parsed.col ?? 0 };
  const key = `${site.file}:${site.line}:${site.column}`;
  if (!sites.has(key)) sites.set(key, site);
  return { site: sites.get(key)!, internal: isInternal(site.file), constructs };
}

function frameOf(call: NodeJS.CallSite | string, index: number, top: Function): StackEntry {
  if (typeof call === "string") return parseFrame(call, undefined);
  const script = call.getFileName() ?? "";
  let known = frames.get(script);
  if (known === undefined) frames.set(script, (known = new Map()));
  const position = call.getPosition();
  let frame = known.get(position);
  if (frame === undefined) {
    const printed = String(trace(top, index + 1)).split("\n");
    const name = call.getFunctionName() ?? "";
    const constructs = call.isConstructor() || name === INITIALISER ? name : undefined;
    known.set(position, (frame = parseFrame(printed.at(-1)!, constructs)));
    frame.servesNotes = frame.internal && call.getTypeName() === "NotedCall";
    if (pathOf(script).includes("/node_modules/")) mappedFromLibrary.add(frame.site);
  }
  return frame;
}

function inherits(value: object, className: string): boolean {
  for (let at: object | null = Reflect.getPrototypeOf(value); at !== null; at = Reflect.getPrototypeOf(at)) {
    if (at.constructor?.name === className) return true;
  }
  return false;
}

/** The frames below `top` that are neither tsarc's, the host's nor a note's. Stopping early saves a deeper trace. */
function* framesBelow(top: Function): Generator<StackEntry> {
  const usual = depths.get(top) ?? 0;
  let inner: StackEntry | undefined;
  for (let index = 0, depth = Math.ceil(usual) || 8; index < MAX_DEPTH; depth *= 2) {
    const stack = trace(top, depth, unformatted) as NodeJS.CallSite[] | string;
    // Only V8 has structured traces.
    const calls = typeof stack === "string" ? stack.split("\n") : stack;
    for (; index < calls.length; index++) {
      const frame = frameOf(calls[index]!, index, top);
      if (inner?.servesNotes && !frame.internal) inNotes.add(frame.site);
      inner = frame;
      if (inNotes.has(frame.site) || (frame.internal && frame.constructs === undefined)) continue;
      depths.set(top, Math.max(index + 1, usual - 0.1));
      yield frame;
    }
    if (calls.length < depth) return;
  }
}

/** The place that is running below `top`, in the program or in a library. */
export function runningSite(top: Function): Site {
  for (const { site, internal } of framesBelow(top)) if (!internal) return site;
  return NOWHERE;
}

/**
 * The innermost place below `top` that is the user's, or else a library's. For an object under construction, that is
 * the `new` expression, not the `super()` calls on the way from it. With `takesLibrary`, a library's place will do.
 */
export function currentSite(top: Function, constructed?: object, takesLibrary = false): Site {
  let building = constructed;
  let found: Site | undefined;
  let library: Site | undefined;
  for (const { site, internal, constructs } of framesBelow(top)) {
    if (building !== undefined && constructs !== undefined && inherits(building, constructs)) {
      if (constructs === building.constructor?.name) building = undefined;
      found = undefined;
    } else if (internal) continue;
    else if (!takesLibrary && isInLibrary(site)) library ??= site;
    else {
      found ??= site;
      if (building === undefined || constructs !== INITIALISER) return found;
    }
  }
  return found ?? library ?? NOWHERE;
}

/** Whether the code below `top` is the body of a `describe` of `node:test`. */
export function isInSuite(top: Function): boolean {
  const calls = trace(top, SUITE_DEPTH, unformatted) as NodeJS.CallSite[] | string;
  const runs = typeof calls === "string" ? undefined : calls.find((call) => call.getMethodName() === "runInAsyncScope");
  return runs?.getTypeName() === "Suite";
}

export function isInLibrary(site: Site): boolean {
  return site.file.includes("/node_modules/") || mappedFromLibrary.has(site);
}

/** `file:line:column`, relative to the working directory where there is one. */
export function formatSite(site: Site): string {
  if (site === NOWHERE) return "an unknown place";
  const base = typeof process === "undefined" ? `${location.origin}/` : `${pathOf(process.cwd())}/`;
  const file = site.file.startsWith(base) ? site.file.slice(base.length) : site.file;
  // A compiled package has no source map: its lines are as written, but its columns are not.
  return isInLibrary(site) ? `${file}:${site.line}` : `${file}:${site.line}:${site.column}`;
}
