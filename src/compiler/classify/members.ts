// The notes that types give for a call or a property.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { MemberNote } from "../../notes/define.ts";
import { findEntry, hasDefaults, makesHandles, noteOfMember } from "../../notes/lookup.ts";
import {
  calleeOf,
  type CallNode,
  endOfChain,
  isAccess,
  isCall,
  isCallee,
  isStatic,
  isTarget,
  keyOf,
  memberName,
  unwrap,
} from "../syntax.ts";
import { NodeMap } from "../types/node-map.ts";
import type { Types } from "../types/queries.ts";
import type { Declared, TypeInfo } from "../types/table.ts";
import type { ShapeKind } from "./flow/shape.ts";
import type { Notebook, Package } from "./notebook.ts";
import { alternativesOf } from "./type-facts.ts";

/** A member of a package with notes. */
export interface Noted {
  kind: "noted";
  name: string;
  notes: Package;
  note: MemberNote;
  /** The key of the member's entry in the notes, if it has one. */
  key?: string;
  /** The member is reached through a variable or property, which may hold any function of that type. */
  indirect?: boolean;
}

export const GLOBAL_OBJECTS = new Set(["globalThis", "window", "self", "global", "top", "parent"]);

/** The names under which the platform's notes list the members of each kind of object. */
const OWNERS: Record<ShapeKind, string[]> = {
  record: [],
  module: [],
  function: ["Function"],
  array: ["Array"],
  map: ["Map"],
  weakMap: ["WeakMap"],
  set: ["Set"],
  promise: ["Promise"],
  iterator: ["Generator", "AsyncGenerator", "IteratorObject", "AsyncIteratorObject"],
};

const LISTENING = /^(on|once|off|emit|(add|prepend|prependOnce|remove|addEvent|removeEvent)Listener)$/;

/** The notes of one declaration, by the name that it is used under and then by its receiver. */
type NotesOfMember = Map<string, Map<TypeInfo | string | undefined, Noted | undefined>>;

export class Members {
  readonly #types: Types;
  readonly #notebook: Notebook;
  readonly #onKinds = new Map<string, Partial<Record<ShapeKind, Noted>>>();
  readonly #ofNode = new NodeMap<Noted | null>();
  readonly #notes = { call: new WeakMap<object, NotesOfMember>(), read: new WeakMap<object, NotesOfMember>() };

  constructor(types: Types, notebook: Notebook) {
    this.#types = types;
    this.#notebook = notebook;
  }

  /** Forgets the notes found in a file, because it has new types. */
  forget(source: ts.SourceFile): void {
    this.#ofNode.forget(source);
  }

  /** What an identifier or an access names. */
  declaredAt(node: Node): Declared | undefined {
    if (ts.isIdentifier(node)) return this.#types.symbolOf(node);
    if (ts.isPropertyAccessExpression(node)) return this.#types.symbolOf(node.name);
    const name = isAccess(node) ? memberName(node) : undefined;
    const receiver = isAccess(node) ? this.#types.typeOf(node.expression) : undefined;
    if (name === undefined || receiver === undefined || /^\d+$/.test(name)) return undefined;
    if (!name.startsWith("[")) return this.#types.member(receiver, name)?.declared;
    const prefix = `__@${name.slice(1, -1)}@`;
    const objects = receiver.shape === "object" ? [receiver] : receiver.parts.filter((part) => part.shape === "object");
    return objects.flatMap((each) => [...this.#types.members(each)]).find(([key]) => key.startsWith(prefix))?.[1]
      .declared;
  }

  /** The note for reading or calling `declared` on `receiver`, which the source calls `qualifier`. */
  noteFor(
    use: "call" | "read",
    declared: Declared,
    name: string,
    receiver?: TypeInfo,
    qualifier?: string,
  ): Noted | undefined {
    const notes = this.#notebook.packageOf(declared);
    if (notes === undefined) return undefined;
    // `events.on` and `events.once` are declared as members of the emitter's class.
    if (
      notes.name === "standard" &&
      /^(on|once)$/.test(name) &&
      (declared.isStandalone || declared.nodes().some(isStatic))
    )
      return undefined;
    const names = this.#notebook.namesOf(receiver);
    let byName = this.#notes[use].get(declared.id);
    if (byName === undefined) this.#notes[use].set(declared.id, (byName = new Map()));
    let cache = byName.get(name);
    if (cache === undefined) byName.set(name, (cache = new Map()));
    const context = names.length > 0 ? receiver : qualifier;
    if (cache.has(context)) return cache.get(context);

    const parent = name === "constructor" ? undefined : declared.parentName();
    const named = parent !== undefined && !/^(__|")/.test(parent);
    const owners = [
      ...names,
      ...(named ? [parent] : []),
      ...(qualifier !== undefined && (!named || declared.isStandalone) ? [qualifier] : []),
    ];
    // The platform declares its listener methods again on each class that has events.
    if (notes.name === "standard" && receiver !== undefined && LISTENING.test(name)) {
      if (name.endsWith("EventListener")) owners.push("EventTarget");
      else if (this.#types.member(receiver, "prependOnceListener") !== undefined) owners.push("EventEmitter");
    }
    const keys = owners.map((owner) => `${owner}.${name}`);
    if (name !== "constructor" && (declared.isStandalone || !named)) keys.push(name);
    // Some of the platform's modules are known by their names alone.
    if (parent?.startsWith('"'))
      keys[notes.name === "standard" ? "unshift" : "push"](`${parent.replace(/^"(node:)?|"$/g, "")}.${name}`);
    const entry = findEntry(notes, keys);
    const handle =
      receiver &&
      this.#notebook.handleOf(
        receiver.shape === "union" ? (receiver.parts.find((part) => part.shape !== "primitive") ?? receiver) : receiver,
      );
    const note = noteOfMember(notes, use, name, entry, handle?.notes === notes ? handle.note : undefined);
    const key = entry && keys.find((each) => findEntry(notes, [each]) === entry);
    const noted: Noted | undefined = note && { kind: "noted", name: keys.at(0) ?? name, notes, note, key };
    cache.set(context, noted);
    return noted;
  }

  /** The note for what an identifier or an access names. */
  noteAt(use: "call" | "read", node: Node): Noted | undefined {
    const declared = this.declaredAt(node);
    if (declared === undefined) return undefined;
    if (!isAccess(node))
      return this.noteFor(use, declared, declared.name === "default" ? (node as ts.Identifier).text : declared.name);
    // `Readonly<Mat>` and its like no longer say whose member it is.
    const receiver = this.#types.typeOf(node.expression);
    if (alternativesOf(receiver).some(({ isMapped, alias }) => isMapped && alias?.origin.package === "standard"))
      return undefined;
    const holder = unwrap(node.expression);
    const qualifier = ts.isIdentifier(holder) ? holder.text : isAccess(holder) ? memberName(holder) : undefined;
    return this.noteFor(use, declared, memberName(node)!, receiver, qualifier);
  }

  /** The note that types give for a call, or for reading a property that is not a method. */
  noteOfNode(node: Node): Noted | undefined {
    if (!isCall(node) && !isAccess(node)) return undefined;
    if (!this.#ofNode.has(node))
      this.#ofNode.set(node, (isCall(node) ? this.#noteOfCall(node) : this.#noteOfRead(node)) ?? null);
    return this.#ofNode.get(node) ?? undefined;
  }

  #noteOfRead(node: Node): Noted | undefined {
    const isRead = this.#types.typeOf(node)?.shape !== "primitive" && !isCallee(node) && !isTarget(node);
    const declared = isRead ? this.declaredAt(node) : undefined;
    const isData = declared !== undefined && !declared.isMethod && !declared.isStandalone && !this.#givesFunction(node);
    return isData ? this.noteAt("read", node) : undefined;
  }

  #givesFunction(node: Node): boolean {
    const type = this.#types.typeOf(node);
    const isOutside = type?.shape === "object" && this.#notebook.packageOf(type.declared) !== undefined;
    return isOutside && this.#notebook.handleOf(type) === undefined && this.#types.signatures(type).length > 0;
  }

  #noteOfCall(call: CallNode): Noted | undefined {
    const node = unwrap(calleeOf(call));
    const type = this.#types.typeOf(node);
    if (type === undefined || type.shape === "any" || node.kind === K.SuperKeyword) return undefined;
    if (call.kind === K.NewExpression) return this.#noteOfConstructor(call, node, type);
    const declared = this.declaredAt(node);
    const noted = declared?.origin.kind === "outside" ? this.noteAt("call", node) : undefined;
    if (noted?.note.lingers && !this.#endsHere(call)) return undefined;
    // A property of function type can hold anyone's function.
    return noted === undefined || declared!.isMethod || declared!.isStandalone ? noted : { ...noted, indirect: true };
  }

  /** Whether the chain of calls that goes through `link` is done with its operands: it is awaited, or gives nothing. */
  #endsHere(link: Node): boolean {
    const end = endOfChain(link);
    return end.kind === K.AwaitExpression || this.#types.typeOf(end)?.primitiveName === "void";
  }

  #noteOfConstructor(call: CallNode, node: Node, { declared }: TypeInfo): Noted | undefined {
    const made = this.#types.typeOf(call);
    // A Proxy has the type of its target.
    if ((declared !== undefined && declared.origin.kind !== "outside") || declared?.name === "ProxyConstructor")
      return undefined;
    const home = (made?.shape === "parameter" ? made.parts.at(0) : made)?.declared ?? declared;
    const noted =
      home?.origin.kind === "outside" ? this.noteFor("call", home, "constructor", made, nameOf(node)) : undefined;
    return noted?.note.via === "construct" ? undefined : noted;
  }

  /** The note for calling a value whose type is that of one of a library's functions. */
  noteOfSignature(node: Node): Noted | undefined {
    const type = this.#types.typeOf(node);
    const notes = type && this.#notebook.packageOf(this.#types.signatures(type).at(-1));
    if (notes === undefined || !hasDefaults(notes)) return undefined;
    const name = nameOf(node);
    const note = noteOfMember(notes, "call", name, findEntry(notes, [name]), undefined)!;
    return { kind: "noted", name, notes, note, key: name, indirect: true };
  }

  #standard(keys: string[]): Noted | undefined {
    const notes = this.#notebook.named("standard")!;
    const note = findEntry(notes, keys);
    return note && { kind: "noted", name: keys[0], notes, note };
  }

  /** The platform's method of this name on an object that the project makes. */
  noteOnKind(kind: ShapeKind, name: string): Noted | undefined {
    let notes = this.#onKinds.get(name);
    if (notes === undefined) this.#onKinds.set(name, (notes = {}));
    if (!(kind in notes)) notes[kind] = this.#standard([...OWNERS[kind], "Object"].map((owner) => `${owner}.${name}`));
    return notes[kind];
  }

  /** What a call of this name does, if it turns out to be on an emitter or an event target, or to be a global. */
  noteByName(name: string): MemberNote | undefined {
    return this.#standard([`EventEmitter.${name}`, `EventTarget.${name}`, name])?.note;
  }

  /** Whether the note is about library objects, and not about the language's holders. */
  isLibrary({ notes, note }: Noted): boolean {
    return notes.name === "standard" ? makesHandles(note) || note.manual !== undefined : hasDefaults(notes);
  }

  /** Whether the access reads a library's usual name from the global object, as `window.cv` does. */
  namesLibrary(node: Node): node is ts.PropertyAccessExpression {
    if (!ts.isPropertyAccessExpression(node) || this.#notebook.withGlobal(node.name.text) === undefined) return false;
    return GLOBAL_OBJECTS.has(keyOf(unwrap(node.expression)) ?? "");
  }

  /** Whether the access reads one of a library's constants, such as `cv.CV_8U`, which are often declared as `any`. */
  isConstant(node: Node): boolean {
    if (!ts.isPropertyAccessExpression(node) || !/^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(node.name.text) || isCallee(node))
      return false;
    const type = this.#types.typeOf(node);
    const isLibrary =
      this.#notebook.packageOf(this.declaredAt(node)) ?? this.#notebook.withGlobal(nameOf(unwrap(node.expression)));
    return type?.shape === "any" && isLibrary !== undefined;
  }

  /** Whether the expression names tsarc's `Managed` itself. */
  isManagedClass(node: Node): boolean {
    const declared = this.declaredAt(unwrap(node));
    return declared?.name === "Managed" && declared.origin.package === "tsarc";
  }
}

/** What a callee goes by where it is called. */
export function nameOf(node: Node): string {
  return (isAccess(node) ? memberName(node) : ts.isIdentifier(node) ? node.text : undefined) ?? "this function";
}
