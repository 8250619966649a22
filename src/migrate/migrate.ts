// `tsarc migrate`: works out the new text of each file, and proves that it compiles before anything is written.
// A file is converted whole or not at all, since one with only some of its frees is neither manual nor compiled.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Node, SourceFile } from "typescript/ast";
import type { Diagnostic as TypeError } from "typescript/sync";
import { listedFiles } from "../host/listed.ts";
import { type ProjectOptions, UsageError } from "../compiler/api.ts";
import type { Project } from "../compiler/index.ts";
import { isManualFile } from "../compiler/syntax.ts";
import { openProject } from "../config/open.ts";
import { Facts } from "./facts.ts";
import { Rewriter } from "./rewriter.ts";
import { sourceLines } from "./source-lines.ts";

export interface Finding {
  /** In the file as it was, from 1. */
  line: number;
  message: string;
}

export interface Migration {
  file: string;
  before: string;
  after: string;
  /** `manual`: it says so already. `blocked`: it keeps its frees, and is marked as manual. */
  outcome: "converted" | "unchanged" | "manual" | "blocked";
  /** For a blocked file, what stops it. For a converted one, the frees that now happen later. */
  findings: Finding[];
}

/** Unused names: a parameter that was only freed is still part of its function's signature. */
const unusedCodes = new Set([6133, 6138, 6192, 6196, 6198, 6199]);

export function migrate(
  names: string[],
  { cwd = process.cwd(), tsconfig }: Pick<ProjectOptions, "cwd" | "tsconfig"> = {},
): Migration[] {
  const files = [...new Set(names.map((name) => resolve(cwd, name)))];
  const listed = listedFiles({ tsconfig }, cwd, files);
  const options: ProjectOptions = { cwd, tsconfig: listed.tsconfig, files: [...new Set([...files, ...listed.files])] };
  const project = openProject(options);
  try {
    const sources = project.program.sources.filter(({ fileName }) => files.includes(fileName));
    const blocked = new Map<string, Finding[]>();
    // A file that stays manual can stop another, so this goes on until no more are stopped.
    for (;;) {
      const facts = new Facts(project, new Set(blocked.keys()));
      const migrations = sources.map((source) => migrateFile(source, facts, blocked.get(source.fileName), cwd));
      const stopped = migrations.filter(({ file, outcome }) => outcome === "blocked" && !blocked.has(file));
      const found = stopped.length > 0 ? stopped : verify(migrations, project, options);
      if (found.length === 0) return migrations;
      for (const { file, findings } of found) blocked.set(file, findings);
    }
  } finally {
    project.close();
  }
}

function migrateFile(source: SourceFile, facts: Facts, known: Finding[] | undefined, cwd: string): Migration {
  const file = source.fileName;
  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) throw new UsageError(`${relative(cwd, file)} is not UTF-8. Convert it first.`);
  const before = bytes.toString();
  if (isManualFile(source)) return { file, before, after: before, outcome: "manual", findings: [] };
  if (known) return { file, before, after: markedManual(before), outcome: "blocked", findings: known };

  const rewriter = new Rewriter(source, facts);
  const after = (before.startsWith("\uFEFF") ? "\uFEFF" : "") + rewriter.rewrite();
  const findings = (found: Map<Node, string>): Finding[] =>
    [...found]
      .map(([node, message]) => ({ line: source.getLineAndCharacterOfPosition(node.getStart()).line + 1, message }))
      .sort((a, b) => a.line - b.line);
  return rewriter.obstacles.size > 0
    ? { file, before, after: markedManual(before), outcome: "blocked", findings: findings(rewriter.obstacles) }
    : {
        file,
        before,
        after,
        outcome: after === before ? "unchanged" : "converted",
        findings: findings(rewriter.remarks),
      };
}

/** Compiles the new texts. Returns the files that have ownership errors, or type errors that they did not have. */
function verify(
  migrations: Migration[],
  original: Project,
  options: ProjectOptions,
): Pick<Migration, "file" | "findings">[] {
  const changed = migrations.filter(({ before, after }) => before !== after);
  const overlay = new Map(changed.map(({ file, after }) => [file, after]));
  const project = overlay.size > 0 ? openProject({ ...options, overlay }) : original;
  try {
    return migrations.flatMap(({ file, before, after, outcome }) => {
      if (outcome === "manual" || outcome === "blocked") return [];
      const errors = project.compile(file).diagnostics.filter(({ severity }) => severity === "error");
      const findings: Finding[] = errors.map(({ line, message, fix }) => ({ line, message: `${message} ${fix}` }));
      if (outcome === "converted") {
        for (const { startPosition, text } of newErrors(typeErrors(original, file), typeErrors(project, file))) {
          findings.push({
            line: (startPosition?.line ?? 0) + 1,
            message: `Converted, this would not type-check: ${text}`,
          });
        }
      }
      if (findings.length === 0) return [];
      const lines = sourceLines(before, after);
      return [{ file, findings: findings.map(({ line, message }) => ({ line: lines[line - 1] ?? line, message })) }];
    });
  } finally {
    if (project !== original) project.close();
  }
}

function typeErrors(project: Project, file: string): TypeError[] {
  return project.program.project.program.getSemanticDiagnostics(file).filter(({ code }) => !unusedCodes.has(code));
}

function newErrors(before: TypeError[], after: TypeError[]): TypeError[] {
  const known = before.map(({ text }) => text);
  return after.filter(({ text }) => !known.includes(text) || known.splice(known.indexOf(text), 1).length === 0);
}

function markedManual(text: string): string {
  return text.replace(/^\uFEFF?(#!.*\r?\n)?/, `$&// @tsarc manual${text.includes("\r\n") ? "\r\n" : "\n"}`);
}
