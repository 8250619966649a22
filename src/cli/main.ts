#!/usr/bin/env node
// The `tsarc` command. Each command's code is imported only when it is chosen, so that start-up stays fast.
import { Command, CommanderError, Option } from "commander";
import { UsageError } from "../compiler/api.ts";
import { version } from "../installation.ts";
import type { BuildCommandOptions } from "./commands/build.ts";
import type { CheckOptions } from "./commands/check.ts";
import type { MigrateOptions } from "./commands/migrate.ts";
import type { NotesOptions } from "./commands/notes.ts";
import type { RunOptions } from "./commands/run.ts";
import { exitCodes } from "../host/output.ts";

const program = new Command("tsarc")
  .description("Automatic Reference Counting for TypeScript")
  .version(version)
  .enablePositionalOptions()
  .showHelpAfterError("Run it with --help for usage.")
  .exitOverride();

program
  .command("run")
  .description("compile a program and run it")
  .argument("<file>", "the entry file")
  .argument("[args...]", "passed to the program")
  .option("--leaks", "at exit, list what is still alive, and fail if anything is")
  .option("--report <page>", "write an HTML page of live objects over time")
  .passThroughOptions()
  .action(async (file: string, args: string[], options: RunOptions) =>
    (await import("./commands/run.ts")).run(file, args, options),
  );

program
  .command("check")
  .description("report ownership errors")
  .argument("[files...]", "entry files; without any, the files of the tsconfig")
  .option("-p, --project <tsconfig>", "a tsconfig, or its folder")
  .addOption(new Option("--format <format>", "how to print").choices(["text", "json"]).default("text"))
  .option("-w, --watch", "check again after each change")
  .action(async (files: string[], options: CheckOptions) =>
    (await import("./commands/check.ts")).check(files, options),
  );

program
  .command("explain")
  .description("show a file with each retain, release and move marked")
  .argument("<file>", "the file to show")
  .option("-p, --project <tsconfig>", "compile it with all the files of this tsconfig")
  .action(async (file: string, options: { project?: string }) =>
    (await import("./commands/explain.ts")).explain(file, options),
  );

program
  .command("notes")
  .description("write API notes for a package made by wasm-bindgen, or a draft for one made by Embind")
  .argument("<package>", "an installed package")
  .option("-o, --out <file>", "a new file to write, such as tsarc.config.ts; without it, the notes are printed")
  .action(async (name: string, options: NotesOptions) => (await import("./commands/notes.ts")).notes(name, options));

program
  .command("build")
  .description("write JavaScript, source maps and declarations")
  .option("-p, --project <tsconfig>", "a tsconfig, or its folder")
  .option("--outDir <folder>", "where the output goes, in place of the tsconfig's outDir")
  .option("-w, --watch", "build again after each change")
  .action(async (options: BuildCommandOptions) => (await import("./commands/build.ts")).build(options));

program
  .command("migrate")
  .description("remove the frees that tsarc makes redundant; prints a diff unless --write is given")
  .argument("[files...]", "the files to change; without any, the files of the tsconfig")
  .option("--write", "change the files")
  .option("--why", "say why each free that stays has to")
  .option("-p, --project <tsconfig>", "a tsconfig, or its folder")
  .action(async (files: string[], options: MigrateOptions) =>
    (await import("./commands/migrate.ts")).migrate(files, options),
  );

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? exitCodes.clean : exitCodes.misuse;
  } else if (error instanceof UsageError) {
    console.error(`tsarc: ${error.message}`);
    process.exitCode = exitCodes.misuse;
  } else {
    throw error;
  }
}
