// What the compiler asks of the engines that it runs on.
import { setFlagsFromString } from "node:v8";
import { UsageError } from "./compiler/api.ts";

/** Compiled code runs anywhere, but the loader and TypeScript's client use parts of Node that other runtimes lack. */
export function requireNode(): void {
  const runtime = ["bun", "deno"].find((name) => name in process.versions);
  if (runtime) throw new UsageError(`this needs Node. Run \`npx tsarc build\`, and give its output to ${runtime}.`);
}

/** For a command that compiles once and exits, in which engines tuned for long runs waste their effort. */
export function tuneForOneRun(): void {
  // The passes are many small functions that each run briefly. Inlining them takes V8 longer than it saves, on threads
  // that compete with TypeScript's process.
  setFlagsFromString("--no-turbo-inlining");
  setFlagsFromString("--no-turbo-inline-array-builtins");
  // That process is written in Go, and inherits this: it collects garbage a quarter as often.
  process.env.GOGC ??= "400";
}
