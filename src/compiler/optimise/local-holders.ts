// An array or record of plain memory that is only read, by its own function or by a library, needs no header. The
// slots that hold its elements last as long as it would have.
import { type Accesses, accessesOf, type Graph, type Slot, type Step } from "../ir.ts";

const onlyReads = (step: Step): boolean => step.inspects === true || step.readsElement === true || step.lends === true;

/** The slot of the literal, and that of the constant which it initialises, if nothing else gets hold of it. */
function homesOf(literal: Step, accesses: Map<Slot, Accesses>): Slot[] | undefined {
  const homes = [literal.fills!];
  const [first, ...others] = accesses.get(homes[0])!.readers;
  if (literal.placesLast && first?.op === "store" && first.initialises && others.length === 0) homes.push(first.fills!);
  const { readers, writers } = accesses.get(homes.at(-1)!)!;
  return writers.length === 1 && readers.every(onlyReads) && homes.every(({ plain }) => plain) ? homes : undefined;
}

export function dropLocalHolders(graph: Graph): void {
  // A call that frees its argument counts on the holder's reference to see that the argument is shared.
  if (!graph.steps.some((step) => step.literal) || graph.steps.some((step) => step.consumes)) return;
  const accesses = accessesOf(graph);
  const dropped = new Set<Slot>();
  for (const literal of graph.steps) {
    const parts = literal.reads;
    const homes = literal.literal && parts.every(({ plain }) => plain) ? homesOf(literal, accesses) : undefined;
    if (homes === undefined) continue;
    for (const home of homes) {
      const { readers, writers } = accesses.get(home)!;
      dropped.add(home);
      home.unused = writers[0].dropped = true;
      writers[0].fills = writers[0].offers = writers[0].from = undefined;
      for (const reader of readers) reader.reads = [...reader.reads.filter((each) => each !== home), ...parts];
    }
    const variable = homes.at(1);
    if (variable === undefined) continue;
    variable.parts = parts.filter(({ kind }) => kind === "temporary");
    for (const part of variable.parts)
      Object.assign(part, { kind: "variable", name: variable.name, last: variable.last });
  }
  for (const step of graph.steps) step.releases &&= step.releases.filter((slot) => !dropped.has(slot));
}
