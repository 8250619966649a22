// The passes that run on each file once the project is classified: lower → check → summarise → optimise → emit.
import type { CallExpression, SourceFile } from "typescript/ast";
import type { Diagnostic } from "./api.ts";
import { checkArcRules } from "./check/arc-rules.ts";
import { checkMoves, checkOwnership, checkUnnamedStore } from "./check/ownership.ts";
import { Reporter } from "./check/report.ts";
import type { Analysis } from "./classify/analysis.ts";
import { movedOperands } from "./classify/consumes.ts";
import { Layout } from "./emit/layout.ts";
import { print, type Printed } from "./emit/print.ts";
import type { FileCode } from "./ir/units.ts";
import { type Indices, verify } from "./ir/verify.ts";
import { FileLowering } from "./lower/file.ts";
import { lowerManualFile } from "./lower/manual.ts";
import { lowerModule } from "./lower/module.ts";
import { NAIVE, OPTIMISED } from "./optimise/index.ts";
import { Summaries } from "./summarise/index.ts";

export interface Checked {
  diagnostics: Diagnostic[];
  /** The naive IR, if checking had to make it. */
  lowered?: FileCode;
}

export interface PipelineOptions {
  optimise?: boolean;
  verify?: boolean;
  runtime?: string;
}

export function lower(analysis: Analysis, source: SourceFile): FileCode {
  const scopes = analysis.files.get(source);
  if (scopes === undefined) return lowerManualFile(source, analysis.qualifiers);
  if (analysis.near.has(source)) return lowerModule(new FileLowering(analysis, scopes));
  return { code: { start: 0, end: source.text.length }, graphs: [], prefix: "", libraries: [] };
}

export function check(analysis: Analysis, source: SourceFile): Checked {
  const reporter = new Reporter(source);
  checkArcRules(analysis, source, reporter);
  const scopes = analysis.files.get(source);
  if (scopes === undefined || !analysis.near.has(source)) return { diagnostics: reporter.diagnostics };
  checkOwnership(analysis, scopes, reporter);
  // Only two rules are about what lowering finds, and most files can break neither.
  if (!analysis.usesQualifiers && scopes.calls.every((call) => movedOperands(analysis, call).length === 0))
    return { diagnostics: reporter.diagnostics };
  const file = new FileLowering(analysis, scopes);
  const lowered = lowerModule(file);
  for (const { holder, sources } of file.unnamedStores) checkUnnamedStore(analysis, holder, sources, reporter);
  for (const graph of lowered.graphs) checkMoves(graph, reporter);
  return { diagnostics: reporter.diagnostics, lowered };
}

function verifyAfter(pass: string, { graphs }: FileCode, options: PipelineOptions, indices?: Indices): void {
  const [unit, fault] = ((options.verify ?? process.env.TSARC_VERIFY) && verify(graphs, indices)) || [];
  if (unit === undefined) return;
  const source = unit.node.getSourceFile();
  const { line } = source.getLineAndCharacterOfPosition(unit.node.getStart());
  throw new Error(`A fault in tsarc, after its pass "${pass}": at ${source.fileName}:${line + 1}, ${fault}.`);
}

/** Rewrites the IR in place. */
export function optimise(file: FileCode, options: PipelineOptions): void {
  verifyAfter("lower", file, options);
  const summaries = new Summaries(file.graphs);
  for (const [name, pass] of Object.entries(options.optimise === false ? NAIVE : OPTIMISED)) {
    pass(file.graphs, summaries);
    verifyAfter(name, file, options);
  }
}

export function emit(analysis: Analysis, source: SourceFile, file: FileCode, options: PipelineOptions): Printed {
  const layout = new Layout(file.graphs);
  verifyAfter("layout", file, options, layout.indices);
  const runtime = options.runtime ?? "tsarc/runtime";
  return print(file, layout, { text: source.text, file: source.fileName, runtime, guards: guardsIn(analysis, source) });
}

function guardsIn(analysis: Analysis, source: SourceFile): number[] {
  if (!source.text.includes("assertCompiled")) return [];
  const calls = analysis.scopes.get(source)!.calls.filter((call) => analysis.isCallOf("assertCompiled", call));
  return calls.flatMap((call) => ((call as CallExpression).arguments.length === 0 ? [call.end - 1] : []));
}
