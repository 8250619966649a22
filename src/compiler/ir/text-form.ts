// The IR as text, for fixtures and for people who work on the compiler. It leaves out steps that do nothing.
import type { Node } from "typescript/ast";
import { counts, type Graph, type Slot, type Step } from "./graph.ts";
import type { Operation } from "./operations.ts";

type Namer = (slot: Slot) => string;

/** The words after an operation's name, other than the slots that it uses. */
function detailsOf(operation: Operation, name: Namer): (string | false)[] {
  switch (operation.kind) {
    case "parameter":
      return [name(operation.slot)];
    case "use":
      return [operation.effect && "effect"];
    case "call":
      return [operation.effect && "effect", operation.callsBack?.site.facts.quiet === true && "lends"];
    case "offer":
      return [name(operation.from), operation.effect && "effect"];
    case "own":
    case "discard":
    case "wrap":
      return [operation.call.entry];
    case "load":
      return [operation.steady ? "steady" : operation.fragile && "fragile", operation.lent && "lent"];
    case "borrow":
      return [operation.fragile && "fragile", operation.lent && "lent", operation.isBare && "bare"];
    case "literal":
      return operation.takes.map((slot) => `takes ${name(slot)}`);
    case "keep":
      return [operation.call.entry, operation.takes && `takes ${name(operation.from!)}`];
    case "make":
      return [operation.types.map((type) => type.name).join("|"), operation.header !== "stamped" && operation.header];
    case "visit":
      return [operation.drains && "drains", operation.offers && "offers", operation.borrows && "borrows"];
    case "rethrow":
      return [name(operation.from)];
    case "release":
      return [...operation.slots.map(name), ...operation.ifPlain.map((slot) => `${name(slot)}?`)];
    default:
      return [];
  }
}

function isIdle({ operation }: Step): boolean {
  if (operation.kind === "release") return operation.slots.length + operation.ifPlain.length === 0;
  return operation.kind === "join" || operation.kind === "evaluate";
}

function excerptOf({ node }: Step, source: string): string {
  const text = node === undefined || !("kind" in node) ? "" : source.slice(node.getStart(), node.end);
  const line = text.replaceAll(/\s+/g, " ");
  return line.length > 40 ? `${line.slice(0, 39)}…` : line;
}

function titleOf(node: Node): string {
  if (node.parent === undefined) return "module";
  const { name } = ("name" in node && node.name ? node : node.parent) as { name?: Node };
  return `unit ${name?.getText() ?? "(anonymous)"}`;
}

/** A variable has its own name, with a prime for each earlier slot of that name. Any other slot has a number. */
function namerOf({ slots }: Graph): Namer {
  const names = new Map<Slot, string>();
  const taken = new Set<string>();
  let temporaries = 0;
  for (const slot of slots) {
    const isResult = slot.kind === "result" || slot.kind === "pending";
    let name = isResult ? slot.kind : (/^`(.*)`$/.exec(slot.name)?.[1] ?? `%${++temporaries}`);
    while (taken.has(name)) name += "'";
    taken.add(name);
    names.set(slot, name);
  }
  return (slot) => names.get(slot)!;
}

function unitText(graph: Graph, source: string): string {
  const name = namerOf(graph);
  const onward = (step: Step): Step[] => step.next.filter((next) => next !== step.handler);
  const jumps = (step: Step): boolean => onward(step).length !== 1 || onward(step)[0].id !== step.id + 1;
  const targets = new Set(graph.steps.flatMap((step) => [jumps(step) ? onward(step) : [], step.handler ?? []].flat()));
  const labels = [...targets].sort((a, b) => a.id - b.id);
  const label = (step: Step): string => `L${labels.indexOf(step) + 1}`;
  const lines = [titleOf(graph.node)];
  for (const step of graph.steps) {
    const { operation } = step;
    if (targets.has(step)) lines.push(`${label(step)}:`);
    if (!isIdle(step)) {
      const into = "into" in operation && operation.into !== undefined ? `${name(operation.into)} = ` : "";
      const uses = operation.uses.length > 0 && `(${operation.uses.map(name).join(", ")})`;
      const words = [
        operation.kind,
        ...detailsOf(operation, name),
        uses,
        operation.access !== "any" && operation.access,
      ];
      const excerpt = /^(release|parameter)$/.test(operation.kind) ? "" : excerptOf(step, source);
      const line = `  ${into}${words.filter(Boolean).join(" ")}`;
      lines.push(excerpt === "" ? line : `${line.padEnd(48)} ; ${excerpt}`);
    }
    for (const { last, guards } of graph.blocks)
      if (last === step.id && guards.length > 0) lines.push(`  finally ${guards.map(name).join(" ")}`);
    if (jumps(step))
      lines.push(onward(step).length === 0 ? "  exit" : `  goto ${onward(step).map(label).join(" or ")}`);
  }
  return lines.join("\n");
}

/** The units that count anything. `source` is the text of their file. */
export function textForm(graphs: readonly Graph[], source: string): string {
  return graphs
    .filter(counts)
    .map((graph) => `${unitText(graph, source)}\n`)
    .join("\n");
}
