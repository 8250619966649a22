// Most projects use nothing that any rule is about. Checking one of those needs neither types nor the flow graph.
import type { Argument, MemberNote, Notes } from "../../notes/define.ts";
import { Origins } from "../types/origins.ts";
import type { OpenProgram } from "../types/program.ts";

/** Whether the program may break a rule. Every rule is about a `@consumes` tag, or a package that refuses or moves. */
export function mayBreakRules(program: OpenProgram, all: readonly Notes[]): boolean {
  const origins = new Origins(program);
  const declared = new Set(program.fileNames.map((file) => origins.of(file).package));
  const isNamed = (name: string): boolean => program.sources.some(({ text }) => text.includes(name));
  const strict = new Set(all.filter(refusesOrMoves).flatMap(namesOf));
  // Several notes may describe one package, and any of them may have its other names. tsarc's own notes refuse.
  const related = all.filter((notes) => namesOf(notes).some((name) => strict.has(name)));
  return (
    isNamed("@consumes") ||
    related.flatMap(namesOf).some((name) => declared.has(name) || isNamed(name)) ||
    related.some(({ globals = [] }) => globals.some(isNamed))
  );
}

const namesOf = (notes: Notes): string[] => [notes.package, ...(notes.also ?? [])];

const isConsumed = (argument: Argument | undefined): boolean =>
  (typeof argument === "object" ? argument.keep : argument) === "consumed";

function refusesOrMoves({ members = {}, defaults = {}, types = {} }: Notes): boolean {
  const notes: (MemberNote | undefined)[] = [...Object.values(members), ...Object.values(defaults)];
  // A library that can duplicate its handles is given a duplicate, so nothing moves.
  const duplicates = Object.values(types).some(({ duplicate }) => duplicate !== undefined);
  return notes.some(
    ({ refuse, receiver, rest, args = [] } = {}) =>
      refuse !== undefined || (!duplicates && [receiver, rest, ...args].some(isConsumed)),
  );
}
