// What is known of the project's functions and classes before any of them is traced.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Analysis } from "../compiler/classify/analysis.ts";
import { type Binding, definitionOf } from "../compiler/classify/scopes.ts";
import * as syntax from "../compiler/syntax.ts";
import type { Declared } from "../compiler/types/table.ts";
import type { Facts } from "./facts.ts";
import type { Value } from "./trace/heap.ts";

const privateNamesOf = ({ members }: syntax.ClassNode): string[] =>
  members.flatMap((member) => {
    const { name } = member as { name?: Node };
    return name && ts.isPrivateIdentifier(name) ? [name.text] : [];
  });

const isNewTarget = (node: Node): boolean => ts.isMetaProperty(node) && node.keywordToken === K.NewKeyword;

/** Whether a spread, a conversion or `JSON.stringify` may run the function, with no call to show it. */
function runsUnasked(node: Node): boolean {
  if (ts.isGetAccessorDeclaration(node)) return true;
  const { name } = (ts.isMethodDeclaration(node) ? node : (node.parent ?? node)) as { name?: Node };
  return name !== undefined && /^(toString|valueOf|toJSON)$/.test(syntax.keyOf(name) ?? "toString");
}

export class Definitions {
  /** The functions of which one call used up a trace's budget. Later traces do not try them again. */
  readonly costly: Set<Node> = new Set();
  /** What each recursive function gives, or nothing if it does more than read its arguments. */
  readonly results: Map<Node, Value | undefined> = new Map();
  readonly #analysis: Analysis;
  readonly #facts: Facts;
  readonly #mayMeasure = new Map<Node, boolean>();
  #freeing: Set<Node> | undefined;
  #measuresUnseen: boolean | undefined;

  constructor(analysis: Analysis, facts: Facts) {
    this.#analysis = analysis;
    this.#facts = facts;
  }

  /** Whether a trace can follow all that a function or a class does. */
  isOrdinary(definition: Node): boolean {
    const { units } = this.#facts.fileOf(definition);
    if (syntax.hasModifier(definition, K.Decorator)) return false;
    if (!syntax.isClass(definition)) return units.get(definition)!.args === undefined;
    if (definition.heritageClauses?.some(({ token }) => token === K.ExtendsKeyword)) {
      const base = this.baseOf(definition);
      if (!base || !this.isOrdinary(base)) return false;
      // Two private members of one name would be taken for one.
      const own = privateNamesOf(definition);
      for (let above: syntax.ClassNode | undefined = base; above; above = this.baseOf(above))
        if (privateNamesOf(above).some((name) => own.includes(name))) return false;
    }
    return definition.members.every((member) => {
      const unit = units.get(member);
      if (!unit) return true;
      const { name } = member as { name?: Node };
      const key = ts.isConstructorDeclaration(member) ? "" : name && syntax.keyOf(name);
      const leaksClass = syntax.isStatic(member) && ts.isPropertyDeclaration(member) && unit.self;
      if (ts.isConstructorDeclaration(member) && syntax.someNode(member, isNewTarget)) return false;
      const isDecorated = syntax.hasModifier(member, K.Decorator);
      return key !== undefined && key !== "then" && unit.captures.size === 0 && !leaksClass && !isDecorated;
    });
  }

  /** The class of the project's that a class extends by name. */
  baseOf(definition: syntax.ClassNode): syntax.ClassNode | undefined {
    const direct = ({ heritageClauses }: syntax.ClassNode): syntax.ClassNode | undefined => {
      const [type] = heritageClauses?.find(({ token }) => token === K.ExtendsKeyword)?.types ?? [];
      const binding =
        type && ts.isExpressionWithTypeArguments(type) ? this.#facts.bindingOf(type.expression) : undefined;
      const base = binding && this.constantOf(binding, (type as ts.ExpressionWithTypeArguments).expression);
      return base && syntax.isClass(base) ? base : undefined;
    };
    const chain = new Set([definition]);
    for (let base = direct(definition); base; base = direct(base)) {
      if (chain.has(base)) return undefined;
      chain.add(base);
    }
    return [...chain].at(1);
  }

  /** The function or class that a module's variable, or an import of one, names for good. */
  constantOf(binding: Binding, name: Node): Node | undefined {
    if (binding.kind === "import") return this.#definitionOf(this.#analysis.members.declaredAt(name));
    return binding.scope.isModule && !binding.unseen ? definitionOf(binding) : undefined;
  }

  /** As `constantOf`, for a member of an imported module, and for a method of `this` that nothing can replace. */
  constantAt(access: syntax.AccessNode): Node | undefined {
    const analysis = this.#analysis;
    const object = syntax.unwrap(access.expression);
    if (analysis.bindingOf(object)?.declaration.kind === K.NamespaceImport)
      return this.#definitionOf(analysis.members.declaredAt(access));
    if (object.kind !== K.ThisKeyword || !syntax.isCallee(access)) return undefined;
    const callee = analysis.calleeOf(syntax.rewrap(access).parent as syntax.CallNode);
    if (callee.kind !== "dynamic") return callee.kind === "exact" ? callee.definition : undefined;
    const [method, ...others] = callee.definitions;
    if (!method || others.length > 0 || !ts.isMethodDeclaration(method) || !ts.isClassDeclaration(method.parent))
      return undefined;
    if (!analysis.files.has(method.getSourceFile())) return undefined;
    const owner = method.parent.name && analysis.bindingOf(method.parent.name);
    const isSealed = syntax.hasModifier(method, K.PrivateKeyword) || (owner && this.#isOnlyConstructed(owner));
    return isSealed && this.isOrdinary(method) ? method : undefined;
  }

  /** Whether code in other files can name the variable. Scripts share all their names. */
  isShared({ exported, unseen, node }: Binding): boolean {
    const source = node.getSourceFile();
    return exported || unseen || !(source.externalModuleIndicator ?? source.commonJsModuleIndicator);
  }

  /** Whether a free is written in the function itself. */
  frees(definition: Node): boolean {
    this.#freeing ??= new Set([...this.#facts.sites.keys()].map((site) => this.#facts.codeAround(site)));
    return this.#freeing.has(definition);
  }

  /** Whether running the definition may reach code that counts what is alive, as any unknown code may. */
  mayMeasure(definition: Node): boolean {
    if (!this.#mayMeasure.has(definition)) {
      const found = new Set([definition]);
      let may = false;
      for (const each of found) {
        for (const call of this.#facts.fileOf(each).calls) {
          if (may || call.pos < each.pos || call.end > each.end) continue;
          const target = this.#targetOf(call);
          if (typeof target === "boolean") may = target;
          else found.add(target);
        }
      }
      this.#mayMeasure.set(definition, may);
    }
    return this.#mayMeasure.get(definition)!;
  }

  /** Whether the project may count what is alive where no trace shows it: in a profiler, a getter or a conversion. */
  get measuresUnseen(): boolean {
    if (this.#measuresUnseen === undefined) {
      const files = [...this.#analysis.files.values()];
      const counts = files.flatMap(({ calls }) => calls.filter((call) => this.#facts.notedAt(call)?.note.observes));
      const hooks = files.flatMap(({ units }) => [...units.keys()].filter(runsUnasked));
      this.#measuresUnseen =
        counts.some((call) => this.#facts.takesFunction(call)) ||
        (counts.length > 0 && hooks.some((hook) => this.mayMeasure(hook)));
    }
    return this.#measuresUnseen;
  }

  /** The project's code that a call runs, or else whether it may count what is alive. */
  #targetOf(call: syntax.CallNode): Node | boolean {
    const facts = this.#facts;
    if (facts.sites.has(call) || facts.isPlatform(call)) return false;
    const noted = facts.notedAt(call);
    if (noted) return noted.note.observes === true;
    const callee = syntax.unwrap(syntax.calleeOf(call));
    const binding = facts.bindingOf(callee);
    if (binding) return definitionOf(binding) ?? this.constantOf(binding, callee) ?? true;
    return (syntax.isAccess(callee) && this.constantAt(callee)) || true;
  }

  /** Whether a class can have no subclass. */
  #isOnlyConstructed(binding: Binding): boolean {
    return !this.isShared(binding) && binding.references.every((each) => syntax.isCallee(each));
  }

  #definitionOf(declared: Declared | undefined): Node | undefined {
    if (declared?.origin.kind !== "compiled") return undefined;
    const names = declared.nodes().flatMap((node) => (node as { name?: Node }).name ?? []);
    const binding = names.map((name) => this.#analysis.bindingOf(name)).find(Boolean);
    return binding?.scope.isModule && this.#analysis.files.has(binding.node.getSourceFile())
      ? definitionOf(binding)
      : undefined;
  }
}
