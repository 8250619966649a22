// What the parts of the emit pass share while they write one file.
import type { Forms } from "../ir/code.ts";
import type { Slot } from "../ir/graph.ts";
import type { Entry, Invocation, Operands } from "../ir/runtime.ts";
import type { FileCode } from "../ir/units.ts";
import { writeForm } from "./forms.ts";
import { Hoisted } from "./hoisted.ts";
import type { Layout } from "./layout.ts";
import type { OneLine } from "./one-line.ts";
import { writeStep } from "./steps.ts";
import { join, type Text, type Unwritten } from "./text.ts";

type TextFor<List> = { [Index in keyof List]: Text | undefined };

/** The forms that depend on what is printed around or inside them, and so are left to the printer. */
export type PrinterForm = "comma" | "remarked" | "statement" | "braced" | "separated";
const PRINTER_FORMS = new Set<keyof Forms>([
  "comma",
  "remarked",
  "statement",
  "braced",
  "separated",
] satisfies PrinterForm[]);

export class Writer {
  readonly layout: Layout;
  readonly notes: Hoisted;
  /** The specifier from which the output imports the runtime. */
  readonly specifier: string;
  readonly frame: string;
  /** The plain bodies that have been written. */
  readonly copies: OneLine[] = [];
  readonly #prefix: string;
  usesRuntime = false;

  constructor({ prefix, libraries }: FileCode, layout: Layout, specifier: string) {
    this.#prefix = prefix;
    this.layout = layout;
    this.specifier = specifier;
    this.notes = new Hoisted(prefix, libraries);
    this.frame = this.name("s");
  }

  name(hidden: string): string {
    return this.#prefix + hidden;
  }

  indexOf(slot: Slot): string {
    return String(this.layout.indices.get(slot)!);
  }

  entry(entry: Entry): string {
    this.usesRuntime = true;
    return `${this.name("arc")}.${entry}`;
  }

  runtime<Name extends Entry>(entry: Name, ...operands: TextFor<Operands<Name>>): Text {
    return this.#call(entry, operands as (Text | undefined)[]);
  }

  /** A call that lowering chose, with the operands that only the layout can give in front of its own and after them. */
  invocation({ entry, operands, through }: Invocation, before: Text[] = [], after: (Text | undefined)[] = []): Text {
    const all = [...before, ...operands, ...after];
    return through === undefined ? this.#call(entry, all) : this.#call(through, [this.entry(entry), ...all]);
  }

  #call(entry: Entry, operands: (Text | undefined)[]): Text {
    const given = operands.slice(0, operands.findLastIndex((each) => each !== undefined) + 1);
    return [this.entry(entry), "(", join(given.map((each) => each ?? "void 0")), ")"];
  }

  /** Writes the outermost layer of `text`. If the result is a plain string, evaluating it has no effect. */
  settle(text: Text): Text {
    while (isUnwritten(text)) {
      if (text.type === "step") text = writeStep(this, text);
      else if (text.type === "runtime") text = this.invocation(text);
      else if (PRINTER_FORMS.has(text.name)) break;
      else text = writeForm(this, text);
    }
    return text;
  }

  /** Those of the expressions that do something, each followed by `separator`. */
  effects(expressions: readonly Text[], separator: string): Text[] {
    return expressions
      .map((each) => this.settle(each))
      .flatMap((each) => (typeof each === "string" ? [] : [each, separator]));
  }
}

function isUnwritten(text: Text): text is Unwritten {
  return typeof text === "object" && "type" in text;
}
