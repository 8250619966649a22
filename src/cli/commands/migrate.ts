// `tsarc migrate`
import { accessSync, constants, readFileSync } from "node:fs";
import { relative, sep } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import writeFileAtomic from "write-file-atomic";
import { UsageError } from "../../compiler/api.ts";
import { migrate as plan, type Migration } from "../../migrate/migrate.ts";
import { count, exitCodes } from "../output.ts";

export interface MigrateOptions {
  project?: string;
  write?: boolean;
}

export function migrate(files: string[], options: MigrateOptions): void {
  const migrations = plan(files, { tsconfig: options.project });
  const changed = migrations.filter(({ before, after }) => before !== after);
  if (options.write) write(changed);
  else for (const migration of changed) process.stdout.write(patch(migration));

  for (const { file, outcome, findings } of migrations) {
    const label = outcome === "blocked" ? "cannot convert" : "note";
    for (const { line, message } of findings) console.error(`${nameOf(file)}:${line}: ${label}: ${message}`);
    if (outcome === "blocked") console.error(`${nameOf(file)} keeps its frees, under "// @tsarc manual".`);
    if (outcome === "manual")
      console.error(`${nameOf(file)} is skipped. To migrate it, remove its "// @tsarc manual".`);
  }
  const amount = (outcome: Migration["outcome"]): number => migrations.filter((m) => m.outcome === outcome).length;
  const blocked = amount("blocked") > 0 ? `, and ${count(amount("blocked"), "file")} cannot be` : "";
  const hint = !options.write && changed.length > 0 ? " Run it again with --write to apply this." : "";
  const verb = options.write ? "converted" : "to convert";
  console.error(
    changed.length === 0 ? "Nothing to convert." : `${count(amount("converted"), "file")} ${verb}${blocked}.${hint}`,
  );
  process.exitCode = amount("blocked") > 0 ? exitCodes.errors : exitCodes.clean;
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
      throw new Error("it changed while it was being converted. Run this again.");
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
