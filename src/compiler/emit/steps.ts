// The text of each operation. Most pass a value through, so that they can wrap an expression where it stands.
import { form } from "../ir/code.ts";
import type { Slot, Step } from "../ir/graph.ts";
import type { Keep, Make, Remark, Visit } from "../ir/operations.ts";
import { directName, writeRelease } from "./cleanup.ts";
import type { Text } from "./text.ts";
import type { Writer } from "./writer.ts";

export function remarked(remark: Remark, text: Text): Text {
  // The printer reads a remark's inner part as text, which code is too.
  return form("remarked", remark, text as string);
}

/** The operands that say where to leave a reference. The index of the result means that nothing needs it. */
function destination(w: Writer, slot: Slot | undefined): [Text, Text] {
  return [w.frame, slot === undefined ? "0" : w.indexOf(slot)];
}

export function headerIn(w: Writer, slot: Slot | undefined): Text | undefined {
  return slot !== undefined && w.layout.indices.has(slot) ? `${w.frame}[${w.indexOf(slot)}]` : undefined;
}

export function writeStep(w: Writer, { operation, node }: Step): Text {
  const remark = (kind: Remark["operation"], reason: string, text: Text): Text =>
    remarked({ offset: node!.end, operation: kind, reason }, text);
  switch (operation.kind) {
    case "join":
    case "use":
    case "parameter":
      return "";
    case "borrow":
    case "evaluate":
    case "forward":
      return operation.value;
    case "call":
      return operation.passes!.last;
    case "offer":
      return w.runtime(
        operation.from.plain ? "offer" : "offerIfPlain",
        w.frame,
        w.indexOf(operation.from),
        operation.passes!.last,
      );
    case "accept": {
      const text = w.runtime("accept", ...destination(w, operation.into), operation.value);
      return remark("move", "from a caller that is done with it", text);
    }
    case "load":
    case "store": {
      const { into, kind, value } = operation;
      const reason = into.kind === "temporary" ? "its owner could let go while it is in use" : `${into.name} owns it`;
      return remark("retain", reason, w.runtime(kind === "load" ? "retain" : "assign", ...destination(w, into), value));
    }
    case "move": {
      const { into, from, value } = operation;
      return remark("move", `to ${into.name}`, w.runtime("move", ...destination(w, into), w.indexOf(from), value));
    }
    case "extract": {
      const { into, from, value } = operation;
      const text = w.runtime("extract", ...destination(w, into), w.indexOf(from), value);
      return remark("move", "out of a holder that is not needed again", text);
    }
    case "own": {
      const text = w.invocation(operation.call, destination(w, operation.into));
      return operation.remark === undefined ? text : remark(operation.remark.operation, operation.remark.reason, text);
    }
    case "discard":
      return w.invocation(operation.call, destination(w, undefined));
    case "wrap":
      return remark("own", operation.reason, w.invocation(operation.call, destination(w, operation.into)));
    case "literal": {
      const { call, into, elements, takes } = operation;
      const sources = elements.map((slot) => (slot !== undefined && takes.includes(slot) ? w.indexOf(slot) : "0"));
      const needed = sources.slice(0, sources.findLastIndex((index) => index !== "0") + 1);
      return remark("own", "a new holder", w.invocation(call, destination(w, into), needed));
    }
    case "make":
      return remark("own", "a new value", writeMake(w, operation));
    case "visit":
      return operation.into === undefined
        ? writeVisit(w, operation)
        : remark("own", "a new value", writeVisit(w, operation));
    case "keep":
      return operation.clears
        ? remark("release", "what it held before", writeKeep(w, operation))
        : remark(operation.takes ? "move" : "retain", "its holder owns it", writeKeep(w, operation));
    case "rethrow":
      return w.runtime("rethrown", ...destination(w, operation.from), operation.value);
    case "release":
      return writeRelease(w, node!, operation);
  }
}

function writeMake(w: Writer, { into, value, source, operands, header, ...operation }: Make): Text {
  const types = w.notes.kinds(operation.types);
  if (header === "none")
    return [
      "(",
      directName(w, into),
      " = ",
      w.runtime(source === "unique" ? "madeUnique" : "madeDirect", types, value),
      ")",
    ];
  const slot = destination(w, into);
  return source === "call"
    ? w.runtime(header === "stamped" ? "result" : "resultUnshared", ...slot, types, value, operands[0], operands[1])
    : w.runtime(header === "stamped" ? "made" : "madeUnshared", ...slot, types, value);
}

function writeVisit(
  w: Writer,
  { into, site, operands: [fn, receiver, ...args], array, drains, offers, borrows }: Visit,
): Text {
  const facts = {
    ...site.facts,
    drains: drains || undefined,
    unsure: (drains && array!.unsure) || undefined,
    offers: offers || undefined,
    quiet: borrows || undefined,
  };
  return w.runtime("visit", ...destination(w, into), w.notes.site({ ...site, facts }), fn, receiver, ...args);
}

function writeKeep(w: Writer, { call, takes, from, holder }: Keep): Text {
  const source = takes ? destination(w, from) : [undefined, undefined];
  return w.invocation(call, [], [...source, headerIn(w, holder)]);
}
