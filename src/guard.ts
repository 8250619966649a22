/**
 * Throws unless tsarc compiled the file that calls it. Put it at the top of a file whose frees were removed, so that a
 * build that leaves tsarc out fails at once and does not leak. The compiler adds a hidden argument to the call.
 */
export function assertCompiled(): void;
export function assertCompiled(isCompiled = false): void {
  if (isCompiled) return;
  throw new Error(
    "The file that calls assertCompiled() was not compiled by tsarc, so nothing would free its objects. " +
      "Add tsarc's plugin to this build or test configuration, or start the program with `tsarc run`: " +
      "see docs/getting-started.md in the tsarc package.",
  );
}
