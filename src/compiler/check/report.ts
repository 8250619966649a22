// Collects one file's diagnostics.
import type { Node, SourceFile } from "typescript/ast";
import type { Diagnostic } from "../api.ts";
import { catalogue, type MessageCode } from "./catalogue.ts";

export type Wording = Pick<Diagnostic, "severity" | "code" | "message" | "fix">;

/** The catalogue's message, with the details of one case. */
export function wordingOf(code: MessageCode, details: Record<string, string>): Wording {
  const { severity, message, fix } = catalogue[code];
  const fill = (text: string): string => text.replaceAll(/\{(\w+)\}/g, (whole, name: string) => details[name] ?? whole);
  return { severity, code, message: fill(message), fix: fill(fix) };
}

export class Reporter {
  readonly #source: SourceFile;
  readonly #found = new Map<string, Diagnostic>();

  constructor(source: SourceFile) {
    this.#source = source;
  }

  report(code: MessageCode, node: Node, details: Record<string, string> = {}): void {
    const start = node.getStart();
    const { line, character } = this.#source.getLineAndCharacterOfPosition(start);
    const place = { file: this.#source.fileName, start, end: node.end, line: line + 1, column: character + 1 };
    this.#found.set(`${code} ${start}`, { ...wordingOf(code, details), ...place });
  }

  get diagnostics(): Diagnostic[] {
    return [...this.#found.values()].sort((a, b) => a.start - b.start);
  }
}
