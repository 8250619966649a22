// `tsarc migrate`
import { accessSync, constants, readFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import writeFileAtomic from "write-file-atomic";
import { UsageError } from "../../compiler/api.ts";
import { tuneForOneRun } from "../../engines.ts";
import { migrate as plan, type Migration } from "../../migrate/migrate.ts";
import { count, exitCodes, printDiagnostics } from "../output.ts";

export interface MigrateOptions {
  project?: string;
  write?: boolean;
  why?: boolean;
}

export function migrate(files: string[], options: MigrateOptions): void {
  tuneForOneRun();
  const { diagnostics, migrations } = plan(files, { tsconfig: options.project });
  printDiagnostics(diagnostics, process.stderr);
  // A file that tsarc cannot compile still needs its frees.
  const errors = diagnostics.filter(
    ({ severity, file }) => severity === "error" && migrations.some((each) => each.file === resolve(file)),
  );
  if (errors.length > 0) {
    process.exitCode = exitCodes.errors;
    return console.error(`Found ${count(errors.length, "error")}, and changed nothing.`);
  }
  const changed = migrations.filter(({ before, after }) => before !== after);
  if (options.write) write(changed);
  else for (const migration of changed) process.stdout.write(patch(migration));

  for (const { file, isManual, kept } of migrations) {
    if (isManual) console.error(`${nameOf(file)} is skipped. To migrate it, remove its "// @tsarc manual".`);
    if (options.why) for (const { line, reason } of kept) console.error(`${nameOf(file)}:${line}: kept: ${reason}`);
  }
  const removed = migrations.reduce((sum, each) => sum + each.removed, 0);
  const kept = migrations.reduce((sum, each) => sum + each.kept.length, 0);
  const verbs = options.write ? ["Removed", "kept"] : ["Would remove", "keep"];
  const summary = [
    removed + kept === 0
      ? "Found no frees. They are known by their types, and by the notes of their library."
      : `${verbs[0]} ${count(removed, "free")} from ${count(changed.length, "file")}, and ${verbs[1]} ${kept}.`,
  ];
  if (kept > 0 && !options.why) summary.push("Add --why to see the reason for each one that stays.");
  if (removed > 0 && !options.write) summary.push("Add --write to change the files.");
  console.error(summary.join(" "));
  const unguarded = changed.find(({ after }) => !after.includes("assertCompiled"));
  if (unguarded) offerGuard(unguarded);
}

function offerGuard({ file, isCommonJs }: Migration): void {
  const line = isCommonJs
    ? `require("tsarc").assertCompiled();`
    : `import { assertCompiled } from "tsarc"; assertCompiled();`;
  console.error(
    "Without its frees, this code leaks wherever tsarc does not compile it. " +
      `To make that an error, add this line to a changed file, such as ${nameOf(file)}:\n  ${line}`,
  );
}

function patch({ file, before, after }: Migration): string {
  const name = nameOf(file).replaceAll(sep, "/");
  return createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
}

function write(migrations: Migration[]): void {
  // The files were checked together, so what would stop one is found before any is touched.
  forEachFile(migrations, ({ file, before }) => {
    accessSync(file, constants.W_OK);
    if (readFileSync(file, "utf8") !== before)
      throw new Error("it changed while it was being migrated. Run this again.");
  });
  forEachFile(migrations, ({ file, after }) => writeFileAtomic.sync(file, after));
}

function forEachFile(migrations: Migration[], act: (migration: Migration) => void): void {
  for (const migration of migrations) {
    try {
      act(migration);
    } catch (error) {
      throw new UsageError(`Cannot write ${nameOf(migration.file)}: ${(error as Error).message}`);
    }
  }
}

function nameOf(file: string): string {
  return relative(process.cwd(), file);
}
