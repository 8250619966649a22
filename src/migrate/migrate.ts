// `tsarc migrate`: works out the new text of each file, without the frees that are redundant.
// Each free is judged alone, so any of them can be left in, as one is when its removal would not type-check.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import type { Node, SourceFile } from "typescript/ast";
import { listedFiles } from "../host/listed.ts";
import { type Diagnostic, type ProjectOptions, UsageError } from "../compiler/api.ts";
import { type Diagnostic as TypeDiagnostic, TypeErrors } from "../compiler/types/type-errors.ts";
import { isManualFile } from "../compiler/syntax.ts";
import type { OpenProgram } from "../compiler/types/program.ts";
import { openProject } from "../config/open.ts";
import { blame } from "./blame.ts";
import { Facts } from "./facts.ts";
import { Judge } from "./judge.ts";
import { describe, type Reason } from "./reasons.ts";
import { Rewriter } from "./rewrite/rewriter.ts";

export interface Kept {
  /** In the file as it was, from 1. */
  line: number;
  reason: string;
}

export interface Migration {
  file: string;
  before: string;
  after: string;
  /** tsarc frees nothing in a manual file, so it is left alone. */
  isManual: boolean;
  /** The file uses `require` or `exports`, and no `import` or `export`. */
  isCommonJs: boolean;
  removed: number;
  kept: Kept[];
}

export interface Plan {
  /** What `tsarc check` says of the project as it is. */
  diagnostics: Diagnostic[];
  migrations: Migration[];
}

/** One file's frees, as they stand while the result is checked. */
interface Draft {
  source: SourceFile;
  before: string;
  text: string;
  removed: Set<Node>;
  kept: Map<Node, Reason>;
}

/** With no `names`, it takes the files of the tsconfig. */
export function migrate(
  names: string[],
  { cwd = process.cwd(), tsconfig }: Pick<ProjectOptions, "cwd" | "tsconfig"> = {},
): Plan {
  const named = new Set(names.map((name) => resolve(cwd, name)));
  const listed = named.size > 0 ? listedFiles({ tsconfig }, cwd, [...named]) : undefined;
  const options: ProjectOptions = {
    cwd,
    tsconfig: listed?.tsconfig ?? tsconfig,
    files: listed && [...new Set([...named, ...listed.files])],
  };
  const project = openProject(options);
  try {
    const { sources } = project.program;
    const drafts = sources
      .filter(({ fileName }) => (listed ? named.has(resolve(fileName)) : isOwn(project.program, resolve(fileName))))
      .map((source) => read(source, cwd));
    const diagnostics = project.diagnostics();
    const facts = new Facts(project.analysis);
    const judge = new Judge(facts);
    const bySource = new Map(drafts.map((draft) => [draft.source, draft]));
    for (const site of facts.sites.keys()) {
      const draft = bySource.get(site.getSourceFile());
      const reason = draft && judge.reasonToKeep(site);
      if (reason) draft.kept.set(site, reason);
      else draft?.removed.add(site);
    }
    for (const draft of drafts) rewrite(draft, facts);
    keepTypes(drafts, facts, new TypeErrors(project.program, options), sources);
    return { diagnostics, migrations: drafts.map((draft) => finish(draft, cwd)) };
  } finally {
    project.close();
  }
}

/** An import can lead into a neighbouring project, which may be built without tsarc and so needs its frees. */
function isOwn(program: OpenProgram, file: string): boolean {
  const config = program.tsconfigOf(file);
  return !config || config.listed.has(file) || file.startsWith(resolve(dirname(config.path)) + sep);
}

function read(source: SourceFile, cwd: string): Draft {
  const bytes = readFileSync(source.fileName);
  if (!isUtf8(bytes)) throw new UsageError(`${relative(cwd, source.fileName)} is not UTF-8. Convert it first.`);
  return { source, before: bytes.toString(), text: source.text, removed: new Set(), kept: new Map() };
}

function rewrite(draft: Draft, facts: Facts): void {
  if (draft.removed.size === 0) return void (draft.text = draft.source.text);
  const rewriter = new Rewriter(draft.source, facts, draft.removed);
  draft.text = rewriter.text(draft.source);
  for (const site of draft.removed) if (!rewriter.dropped.has(site)) restore(draft, site, { kind: "shape" });
}

function restore(draft: Draft, site: Node, reason: Reason): void {
  draft.removed.delete(site);
  draft.kept.set(site, reason);
}

/** Puts frees back until the project has no type error that it did not have. */
function keepTypes(drafts: Draft[], facts: Facts, checker: TypeErrors, sources: readonly SourceFile[]): void {
  for (;;) {
    const changed = drafts.filter(({ removed }) => removed.size > 0);
    const isScope = (site: Node): boolean => facts.sites.get(site)!.kind === "scope";
    // Only a scope has a value, whose type can reach other files.
    const unscoped = changed.filter(({ removed }) => [...removed].some(isScope));
    const files = (unscoped.length > 0 ? sources : changed.map(({ source }) => source)).map(({ fileName }) => fileName);
    const errors = checker.addedBy(new Map(changed.map(({ source, text }) => [source.fileName, text])), files);
    if (errors.length === 0) return;
    const blamed = errors.flatMap((error): [Draft, Node, TypeDiagnostic][] => {
      const draft = changed.find(({ source }) => source.fileName === error.fileName);
      if (draft) return blame(error, draft).map((site) => [draft, site, error]);
      return unscoped.flatMap((each) =>
        [...each.removed].filter(isScope).map((site): [Draft, Node, TypeDiagnostic] => [each, site, error]),
      );
    });
    for (const [draft, site, { text }] of blamed) restore(draft, site, { kind: "typeError", detail: text });
    for (const draft of new Set(blamed.map(([draft]) => draft))) rewrite(draft, facts);
  }
}

function finish({ source, before, text, removed, kept }: Draft, cwd: string): Migration {
  const lineOf = (node: Node): number => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
  const placeOf = (node: Node): string =>
    node.getSourceFile() === source
      ? `line ${lineOf(node)}`
      : `${relative(cwd, node.getSourceFile().fileName)}:${lineOf(node)}`;
  return {
    file: resolve(source.fileName),
    before,
    after: removed.size === 0 ? before : (before.startsWith("\uFEFF") ? "\uFEFF" : "") + text,
    isManual: isManualFile(source),
    isCommonJs: source.commonJsModuleIndicator !== undefined && !source.externalModuleIndicator,
    removed: removed.size,
    kept: [...kept]
      .sort(([a], [b]) => a.pos - b.pos)
      .map(([site, reason]) => ({ line: lineOf(site), reason: describe(reason, placeOf) })),
  };
}
