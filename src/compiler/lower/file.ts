// What the units of one file share: hidden names, hoisted notes, and the list of graphs.
import type { Node } from "typescript/ast";
import type { MemberNote, TypeNote } from "../../notes/define.ts";
import type { Reporter } from "../check/report.ts";
import type { Analysis } from "../classify/analysis.ts";
import type { Handle } from "../classify/notebook.ts";
import type { Binding, FileScopes } from "../classify/scopes.ts";
import { type Code, join } from "../emit/code.ts";
import { serialise, serialiseFunction } from "../emit/notes.ts";
import type { Graph } from "../ir.ts";

/** The names that output declares, after its prefix. */
const HIDDEN = "arc|s|job|caller|result|error|body|value|default|[tbnpu]\\d+";

/** Whether the note is about calls that no compiled code makes, which the runtime must set up for each value. */
function needsPreparing({ called, overrides, consumedByConversion }: TypeNote): boolean {
  return called !== undefined || overrides !== undefined || consumedByConversion === true;
}

export class FileLowering {
  readonly analysis: Analysis;
  readonly scopes: FileScopes;
  readonly reporter: Reporter;
  readonly graphs: Graph[] = [];
  /** Starts every hidden name. It is longer than `$` where the source has names like the compiler's own. */
  readonly prefix: string;
  /** Callbacks that need no mark, because their call says that they are compiled. */
  readonly unmarked = new Set<Node>();
  usesRuntime = false;
  readonly #boxes = new Map<Binding, string>();
  readonly #hoisted = new Map<string, string>();
  readonly #kinds = new Map<Handle, string>();

  constructor(analysis: Analysis, scopes: FileScopes, reporter: Reporter) {
    this.analysis = analysis;
    this.scopes = scopes;
    this.reporter = reporter;
    const taken = [...scopes.source.text.matchAll(new RegExp(`(\\$+)(${HIDDEN})\\b`, "g"))];
    this.prefix = "$".repeat(taken.reduce((longest, match) => Math.max(longest, match[1].length), 0) + 1);
  }

  /** A call of one of the runtime's entry points. */
  runtime(name: string, ...operands: Code[]): Code {
    return () => {
      this.usesRuntime = true;
      return [`${this.prefix}arc.${name}(`, join(operands), ")"];
    };
  }

  boxName(binding: Binding): string {
    if (!this.#boxes.has(binding)) this.#boxes.set(binding, `${this.prefix}b${this.#boxes.size + 1}`);
    return this.#boxes.get(binding)!;
  }

  get moduleBoxes(): string[] {
    return [...this.#boxes].flatMap(([binding, name]) => (binding.scope.isModule ? [name] : []));
  }

  #hoist(value: string, parameters = ""): string {
    const text = `(${parameters}) { return ${value}; }`;
    if (!this.#hoisted.has(text)) this.#hoisted.set(text, `${this.prefix}n${this.#hoisted.size + 1}`);
    return this.#hoisted.get(text)!;
  }

  #kindText({ name, note }: Handle): string {
    const prepare = needsPreparing(note) || undefined;
    return serialise([{ name, ...note, frees: undefined, unique: undefined, prepare }], `${this.prefix}arc`);
  }

  #kind(handle: Handle): string {
    if (!this.#kinds.has(handle)) this.#kinds.set(handle, this.#hoist(this.#kindText(handle)));
    return this.#kinds.get(handle)!;
  }

  #list(handles: readonly Handle[]): string {
    return `[${handles.map((handle) => `...${this.#kind(handle)}()`).join(", ")}]`;
  }

  /** The name of a function that gives these kinds. */
  kinds(handles: readonly Handle[]): Code {
    return () => (handles.length === 1 ? this.#kind(handles[0]) : this.#hoist(this.#list(handles)));
  }

  /**
   * The name of a function that frees its second argument and gives back its first, if one of this kind needs no header.
   * It has its own copy of the note, which the engine specialises and inlines.
   */
  freeFunction({ note }: Handle): Code | undefined {
    const needsHeader = note.owner !== undefined || note.parts !== undefined || needsPreparing(note);
    if (note.free === undefined || needsHeader) return undefined;
    const apply = (key: "is" | "freed" | "free"): string =>
      `${serialiseFunction(key, note[key], `${this.prefix}arc`)}(value)`;
    const steps = [
      `${this.prefix}arc.freesDirectly(value)`,
      apply("is"),
      ...(note.freed ? [`!${apply("freed")}`] : []),
      apply("free"),
    ];
    return () => this.#hoist(`${steps.join(" && ")}, result`, "result, value");
  }

  /** The name of a function that gives a note, for the runtime to apply. */
  site(note: MemberNote, handles: readonly Handle[], facts: Record<string, true | number | undefined> = {}): Code {
    const text = serialise(
      { note: { ...note, resultType: undefined, cancels: undefined }, ...facts },
      `${this.prefix}arc`,
    );
    return () => this.#hoist(`${text.slice(0, -2)}, kinds: ${this.#list(handles)} }`);
  }

  /** The statement that tells the runtime which types it must not iterate directly. */
  iteratedKinds(): string {
    const handles = this.analysis.notebook.met.filter(({ note }) => note.elements !== undefined);
    return handles.map((handle) => `${this.prefix}arc.iterates(${this.#kind(handle)}); `).join("");
  }

  /** The declarations that follow the source's last line. */
  hoistedDeclarations(): string {
    return [...this.#hoisted].map(([text, name]) => `\nfunction ${name}${text}`).join("");
  }
}
