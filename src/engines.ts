// Settings for a command that compiles once and exits, in which engines tuned for long runs waste their effort.
import { setFlagsFromString } from "node:v8";

export function tuneForOneRun(): void {
  // The passes are many small functions that each run briefly. Inlining them takes V8 longer than it saves, on threads
  // that compete with TypeScript's process.
  setFlagsFromString("--no-turbo-inlining");
  setFlagsFromString("--no-turbo-inline-array-builtins");
  // That process is written in Go, and inherits this: it collects garbage a quarter as often.
  process.env.GOGC ??= "400";
}
