// What a call or a property access reaches, and so whose rules apply to it.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { MemberNote } from "../../notes/define.ts";
import {
  calleeOf,
  type CallNode,
  type FunctionNode,
  hasModifier,
  isAccess,
  isClosure,
  isFunction,
  isStatic,
  memberName,
  unwrap,
} from "../syntax.ts";
import { NodeMap } from "../types/node-map.ts";
import type { Types } from "../types/queries.ts";
import type { Declared, TypeInfo } from "../types/table.ts";
import type { Notebook, Package } from "./notebook.ts";

/** A member of a package with notes. */
export interface Noted {
  kind: "noted";
  name: string;
  notes: Package;
  note: MemberNote;
  /** It is reached through one of the project's variables, which may hold any function of that type. */
  indirect?: boolean;
}

export type Callee =
  | Noted
  /** `definition` is the code that is declared there, and `exact` says that nothing can stand in for it. */
  | { kind: "project"; name: string; declared?: Declared; definition?: FunctionNode; exact: boolean; manual: boolean }
  | { kind: "foreign"; name: string; declared?: Declared };

const LISTENING = /^(on|once|off|emit|(add|prepend|prependOnce|remove|addEvent|removeEvent)Listener)$/;

export class Members {
  readonly #types: Types;
  readonly #notebook: Notebook;
  readonly #callees = new NodeMap<Callee>();
  readonly #notes = new Map<Declared | string, Map<TypeInfo | string | undefined, Noted | undefined>>();
  readonly #definitions = new Map<Declared, [FunctionNode | undefined, boolean]>();

  constructor(types: Types, notebook: Notebook) {
    this.#types = types;
    this.#notebook = notebook;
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
    const cacheKey = `${use} ${name} ${declared.id}`;
    let cache = this.#notes.get(cacheKey);
    if (cache === undefined) this.#notes.set(cacheKey, (cache = new Map()));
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
    const entry = this.#notebook.find(notes, keys);
    const handle =
      receiver &&
      this.#notebook.handleOf(
        receiver.shape === "union" ? (receiver.parts.find((part) => part.shape !== "primitive") ?? receiver) : receiver,
      );
    let note: MemberNote | undefined = entry;
    if (use === "call" && entry?.manual === undefined && handle?.note.frees?.includes(name))
      note = { manual: "freesReceiver" };
    else if (use === "call" && handle !== undefined && name === "[dispose]") note = { manual: "freesReceiver" };
    else if (this.#notebook.hasDefaults(notes) || (handle !== undefined && notes === handle.notes)) {
      note = { result: use === "call" ? "owned" : "dependent", ...notes.defaults[use], ...entry };
    }
    const noted: Noted | undefined = note && { kind: "noted", name: keys.at(0) ?? name, notes, note };
    cache.set(context, noted);
    return noted;
  }

  /** The note for what an identifier or an access names. */
  noteAt(use: "call" | "read", node: Node): Noted | undefined {
    const declared = this.declaredAt(node);
    if (declared === undefined) return undefined;
    if (!isAccess(node))
      return this.noteFor(use, declared, declared.name === "default" ? (node as ts.Identifier).text : declared.name);
    const holder = unwrap(node.expression);
    const qualifier = ts.isIdentifier(holder) ? holder.text : isAccess(holder) ? memberName(holder) : undefined;
    return this.noteFor(use, declared, memberName(node)!, this.#types.typeOf(node.expression), qualifier);
  }

  callee(call: CallNode): Callee {
    let callee = this.#callees.get(call);
    if (callee === undefined) this.#callees.set(call, (callee = this.#resolve(call)));
    return callee;
  }

  #resolve(call: CallNode): Callee {
    const node = unwrap(calleeOf(call));
    const name = (isAccess(node) ? memberName(node) : ts.isIdentifier(node) ? node.text : undefined) ?? "this function";
    const type = this.#types.typeOf(node);
    if (type === undefined || type.shape === "any") return { kind: "foreign", name };
    if (call.kind === K.NewExpression || node.kind === K.SuperKeyword) return this.#constructorOf(call, name, type);
    if (isClosure(node)) return { kind: "project", name, definition: node, exact: true, manual: false };

    const declared = this.declaredAt(node);
    if (declared?.origin.kind === "outside") {
      // A property of function type can hold anyone's function.
      const noted = this.noteAt("call", node);
      if (noted !== undefined) return declared.isMethod || declared.isStandalone ? noted : { ...noted, indirect: true };
      const own =
        !declared.isMethod &&
        !declared.isStandalone &&
        this.#types.signatures(type).every(({ origin }) => origin.kind === "compiled" || origin.package === "standard");
      return own ? { kind: "project", name, exact: false, manual: false } : { kind: "foreign", name, declared };
    }
    const [definition, exact] = declared === undefined ? [] : this.#definition(declared);
    if (definition === undefined && !declared?.isMethod) {
      const notes = this.#notebook.packageOf(this.#types.signatures(type).at(-1));
      if (notes !== undefined && this.#notebook.hasDefaults(notes)) {
        const note: MemberNote = { result: "owned", ...notes.defaults.call, ...this.#notebook.find(notes, [name]) };
        return { kind: "noted", name, notes, note, indirect: true };
      }
    }
    const manual = declared?.origin.kind === "manual";
    return { kind: "project", name, declared, definition, exact: exact === true && !manual, manual };
  }

  #constructorOf(call: CallNode, name: string, callee: TypeInfo): Callee {
    const made = call.kind === K.NewExpression ? this.#types.typeOf(call) : callee;
    const { declared } = callee;
    // A Proxy has the type of its target.
    if (declared?.name === "ProxyConstructor")
      return this.noteFor("call", declared, "constructor", callee) ?? { kind: "foreign", name };
    const instance = made?.shape === "parameter" ? made.parts.at(0) : made;
    const home =
      declared?.origin.kind === "outside" || declared === undefined ? (instance?.declared ?? declared) : declared;
    if (home?.origin.kind === "outside") {
      const notes = this.#notebook.packageOf(home);
      const noted = notes && this.noteFor("call", home, "constructor", made, name);
      return noted ?? { kind: "foreign", name, declared: home };
    }
    const definition = home
      ?.nodes()
      .flatMap((node) => (ts.isClassLikeDeclaration(node) ? [...node.members] : []))
      .find((member) => ts.isConstructorDeclaration(member) && member.body !== undefined);
    return {
      kind: "project",
      name,
      declared: home,
      definition: definition as FunctionNode | undefined,
      exact: false,
      manual: home?.origin.kind === "manual",
    };
  }

  /** The function that a project declaration gives, and whether it is sure to be that one. */
  #definition(declared: Declared): [FunctionNode | undefined, boolean] {
    let result = this.#definitions.get(declared);
    if (result !== undefined) return result;
    result = [undefined, false];
    for (const node of declared.nodes()) {
      const value =
        ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)
          ? node.initializer && unwrap(node.initializer)
          : node;
      if (value === undefined || !isFunction(value) || value.body === undefined || declared.isAccessor) continue;
      const constant = ts.isVariableDeclaration(node) && (node.parent.flags & ts.NodeFlags.Const) !== 0;
      const sealed =
        ts.isMethodDeclaration(node) && ts.isPrivateIdentifier(node.name) && !hasModifier(node, K.Decorator);
      result = [value, constant || sealed || node.kind === K.FunctionDeclaration];
    }
    this.#definitions.set(declared, result);
    return result;
  }
}
