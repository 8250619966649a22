// Analyses edited files alone, and says whether every other file's output still stands. It does if the edit leaves
// the files' outlines as they were, makes nothing shared counted that was not, and removes no reason why something is.
import type { SourceFile } from "typescript/ast";
import type { Notes } from "../../notes/define.ts";
import { type Analysis, WholeProjectNeeded } from "../classify/analysis.ts";
import { type Cell, HIDDEN } from "../classify/counted.ts";
import { classify } from "../classify/index.ts";
import type { OpenProgram } from "../types/program.ts";
import { Types } from "../types/queries.ts";
import { AMBIGUOUS, type Facts, genericUses, renamedFacts, type Support, supportsOf, switchesOf } from "./facts.ts";
import { keyOfCell, type Rename, renamed } from "./keys.ts";
import { type Outline, outlineOf } from "./outline.ts";

function demand(condition: boolean): asserts condition {
  if (!condition) throw new WholeProjectNeeded();
}

/** Runs `step`, and gives nothing if only an analysis of the whole project will do. */
function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (error instanceof WholeProjectNeeded) return undefined;
    throw error;
  }
}

function outlinesOf(program: OpenProgram, sources: readonly SourceFile[]): Outline[] {
  const types = new Types(program);
  return sources.map((source) => {
    const outline = outlineOf(source, types);
    demand(outline !== undefined);
    return outline;
  });
}

/** Pairs the ids of two versions of the same files. */
function renaming(sources: readonly SourceFile[], from: Outline[], to: Outline[]): Rename {
  const paths = new Set<string>(sources.map((source) => source.path));
  const ids = new Map(from.flatMap((outline, file) => outline.ids.map((id, index) => [id, to[file].ids[index]])));
  return (id) => (paths.has(id.slice(id.indexOf(" ") + 1)) ? ids.get(id) : id);
}

/** One version of the edited files, analysed against the facts. */
class Version {
  readonly analysis: Analysis;
  readonly #facts: Facts;
  readonly #keepShared: Rename;
  readonly #shared = new Map<Cell, string>();

  constructor(program: OpenProgram, notes: Notes[], sources: SourceFile[], outlines: Outline[], facts: Facts) {
    this.#keepShared = renaming(sources, outlines, outlines);
    const { bits } = (this.#facts = renamedFacts(facts, this.#keepShared));
    this.analysis = classify(program, notes, {
      sources,
      found: facts.found,
      consumes: facts.consumes,
      seed: (owner, cell, types) => {
        const key = keyOfCell(owner, types);
        if (!bits.has(key)) return;
        demand(bits.get(key) !== AMBIGUOUS);
        cell.receive(bits.get(key)!);
        this.#shared.set(cell, key);
      },
    });
  }

  supports(): Support[] {
    return supportsOf(this.analysis, this.#shared);
  }

  /** Throws if these files tell the others anything that the facts do not. */
  checkContained(): void {
    const { analysis } = this;
    const facts = this.#facts;
    for (const [owner, cell] of analysis.counted.cells) {
      if (!cell.isInput || cell.bits === 0) continue;
      const key = renamed(keyOfCell(owner, analysis.types), this.#keepShared);
      demand(key === undefined || (cell.bits & HIDDEN & ~(facts.bits.get(key) ?? 0)) === 0);
    }
    const { casts, callables } = genericUses(analysis);
    demand(![...casts].some((key) => facts.callables.has(key)) && ![...callables].some((key) => facts.casts.has(key)));
    demand(![...analysis.consumes.keys()].some((node) => analysis.files.has(node.getSourceFile())));
    demand([...analysis.accessorNames].every((name) => facts.accessorNames.has(name)));
    demand(analysis.counted.found === facts.found && switchesOf(analysis) === facts.switches);
    demand(analysis.entangled.size === 0);
  }
}

/** Who uses each entry point, now that `analysis` has replaced what was known of its files. */
function usesAfter(analysis: Analysis, facts: Facts, edited: readonly SourceFile[]): Facts["used"] {
  demand([...analysis.used.keys()].every((via) => facts.used.has(via)));
  return new Map(
    [...facts.used].map(([via, paths]) => {
      const users = new Set(paths);
      for (const { path } of edited) users.delete(path);
      for (const path of analysis.used.get(via) ?? []) users.add(path);
      demand(users.size > 0);
      return [via, users];
    }),
  );
}

/** `use` is given the analysis of the edited files, and compiles them. The result is the facts for the next edit. */
export type Finish = (use: (analysis: Analysis, edited: SourceFile[]) => void) => Facts | undefined;

/** Call it before `program` takes in the edit of `before`, and call its result afterwards. */
export function startRevision(program: OpenProgram, notes: Notes[], before: SourceFile[], known: Facts): Finish {
  const everything = (): string => {
    const { project } = program;
    return JSON.stringify([project.program.getSourceFileNames().toSorted(), project.program.getCompilerOptions()]);
  };
  const old = attempt(() => {
    demand(!before.some((source) => known.entangled.has(source)));
    const outlines = outlinesOf(program, before);
    const version = new Version(program, notes, before, outlines, known);
    version.checkContained();
    const { analysis } = version;
    return { outlines, analysis, supports: version.supports(), sources: program.sources, program: everything() };
  });
  if (old === undefined) return () => undefined;

  return (use) =>
    attempt(() => {
      const byPath = new Map(program.sources.map((source) => [source.path, source]));
      demand(everything() === old.program && byPath.size === old.sources.length);
      demand(
        old.sources.every((each) => (before.includes(each) ? byPath.has(each.path) : byPath.get(each.path) === each)),
      );
      const after = before.map((source) => byPath.get(source.path)!);
      const outlines = outlinesOf(program, after);
      demand(outlines.every((outline, index) => outline.text === old.outlines[index].text));

      const rename = renaming(before, old.outlines, outlines);
      const facts = renamedFacts(known, rename);
      const version = new Version(program, notes, after, outlines, facts);
      const { analysis } = version;
      version.checkContained();
      const kept = new Set(version.supports().map(({ from, to, bit }) => [from, to, bit].join()));
      const isKept = ({ from, to, bit }: Support): boolean =>
        ["", renamed(from, rename)].some((source) => kept.has([source, renamed(to, rename), bit].join()));
      demand(old.supports.every(isKept));
      demand([...old.analysis.accessorNames].every((name) => analysis.accessorNames.has(name)));
      demand(analysis.importsCounted || analysis.counted.metHandle === old.analysis.counted.metHandle);

      const used = usesAfter(analysis, facts, after);
      for (const [via, users] of used) analysis.used.set(via, new Set(users));
      for (const name of facts.accessorNames) analysis.accessorNames.add(name);
      use(analysis, after);
      // Lowering can meet types that the analysis did not.
      version.checkContained();
      const { casts, callables } = genericUses(analysis);
      return {
        ...facts,
        used,
        casts: new Set([...facts.casts, ...casts]),
        callables: new Set([...facts.callables, ...callables]),
      };
    });
}
