// An array or record of plain memory that is only read, by its own function or by a library, needs no header. The
// slots that hold its elements last as long as it would have.
import type { Graph, Slot, Step } from "../ir/graph.ts";
import { Needs } from "../ir/needs.ts";
import type { Literal, Store } from "../ir/operations.ts";
import { borrowing, consumes, dropReleases } from "./rewrites.ts";

const onlyReads = ({ operation }: Step): boolean => operation.access === "inspects" || operation.access === "reads";

/** The literal's step, and the store to the variable that it initialises, if nothing else gets hold of it. */
function homesOf(literal: Step<Literal>, needs: Needs): Step<Literal | Store>[] | undefined {
  const homes: Step<Literal | Store>[] = [literal];
  const [first, ...others] = needs.of(literal.operation.into).readers;
  const store = first?.operation.kind === "store" ? first.operation : undefined;
  if (store?.initialises && store.from === literal.operation.into && others.length === 0)
    homes.push(first as Step<Store>);
  const { readers, writers } = needs.of(homes.at(-1)!.operation.into);
  const isPlain = homes.every(({ operation }) => operation.into.plain);
  return isPlain && writers.length === 1 && readers.every(onlyReads) ? homes : undefined;
}

export function dropLocalHolders(graph: Graph): void {
  const literals = graph.steps.filter(
    (step): step is Step<Literal> => step.operation.kind === "literal" && step.operation.isRegular,
  );
  // A call that frees its argument counts on the holder's reference to see that the argument is shared.
  if (literals.length === 0 || graph.steps.some(({ operation }) => consumes(operation))) return;
  const needs = new Needs(graph);
  const unreleased = new Set<Slot>();
  for (const literal of literals) {
    const parts = literal.operation.uses;
    const homes = parts.every(({ plain }) => plain) ? homesOf(literal, needs) : undefined;
    if (homes === undefined) continue;
    const variable = homes.at(1)?.operation.into;
    for (const home of homes) {
      unreleased.add(home.operation.into);
      (home as Step).operation = borrowing(home.operation, true);
    }
    if (variable === undefined) continue;
    const scope = graph.blocks.find(({ guards, last }) => last === variable.last && guards.includes(variable));
    for (const part of parts.filter(({ kind }) => kind === "temporary")) {
      Object.assign(part, { kind: "variable", name: variable.name, last: variable.last });
      if (scope?.guards.includes(part) === false) scope.guards.push(part);
      unreleased.add(part);
    }
  }
  dropReleases(graph, unreleased);
}
