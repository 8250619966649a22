// Finds the members of a package whose ownership its notes leave open.
import { appendFileSync, mkdtempSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { API, SymbolFlags, TypeFlags, type Type } from "typescript/sync";
import { matchesKey, unknownNames } from "../../dist/compiler/check/notes.js";
import { lineage, walkDeclarations, type DeclaredMember } from "../../dist/compiler/types/declarations.js";
import type { Notes } from "../../dist/notes/define.js";

const root = join(import.meta.dirname, "../..");
const FREE = /^(delete|dispose|destroy|free|close)$/;
/** Entry points that the main one does not reach. */
const PARTS = { three: ["three/addons"] };

function isAmbient(alias: string, name: string) {
  const folder = join(root, "node_modules", alias);
  const declarations = alias === name ? [] : readdirSync(folder).filter((file) => file.endsWith(".d.ts"));
  return declarations.some((file) => readFileSync(join(folder, file), "utf8").startsWith(`declare module '${name}'`));
}

/** Opens the declarations that a program importing the package sees. `name` is that of the package or of an alias. */
function open(notes: Notes, name: string) {
  mkdirSync(join(root, ".scratch"), { recursive: true });
  const folder = mkdtempSync(join(root, ".scratch/audit-"));
  const entry = join(folder, "entry.mts");
  // An old package may declare itself as an ambient module, under its own name.
  const from = (each: string) => `export * from "${each}";\nexport { default } from "${each}";\n`;
  writeFileSync(entry, from(name) + (isAmbient(name, notes.package) ? from(notes.package) : ""));
  for (const part of PARTS[notes.package] ?? []) appendFileSync(entry, `export * from "${part}";\n`);
  const api = new API({ cwd: root });
  const program = api.createProgram([entry], api.parseConfigFile(join(root, "tsconfig.json")).options);
  const packages = [name, ...(notes.also ?? [])];
  const isInside = (path: string) =>
    packages.some((each) => path.replace("/@types/", "/").includes(`/node_modules/${each}/`));
  const project = program.getProject();
  const declared = [...walkDeclarations(project, [program.getSourceFile(entry)!], isInside)];
  rmSync(folder, { recursive: true });
  return { api, checker: project.checker, declared, isInside };
}

export function audit(notes: Notes, installedAs = notes.package) {
  const { api, checker, declared, isInside } = open(notes, installedAs);
  const members = declared.filter((item) => item.kind === "member");
  const patterns = Object.keys(notes.members ?? {});
  const typeNote = (type: Type) =>
    lineage(type)
      .map((name) => notes.types?.[name])
      .find(Boolean);
  const isFunction = (type: Type) => type.getCallSignatures().length > 0;
  const isPromise = (type: Type) => type.getSymbol()?.name === "Promise";
  const isUnknown = (type: Type) => (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) !== 0;
  const parameters = (signature) => checker.getTypeOfSymbol(signature.getParameters());

  /** What the run-time search reaches: unions, elements, a promise's value and the fields of plain objects. */
  const contents = memoise((type: Type): readonly Type[] => {
    if (type.isUnionType() || type.isIntersectionType()) return type.getTypes();
    if (type.isTypeParameter()) return [checker.getBaseConstraintOfType(type)].filter(Boolean) as Type[];
    if (!type.isObjectType() || isFunction(type) || typeNote(type)) return [];
    if (type.isTypeReference() && (isPromise(type) || checker.isArrayLikeType(type)))
      return checker.getTypeArguments(type);
    if (lineage(type).some((name) => notes.uncounted?.includes(name))) return [];
    const properties = type.getProperties().filter((p) => p.declarations.some((d) => isInside(d.path)));
    const hasBehaviour =
      (type.getSymbol()?.flags ?? 0) & SymbolFlags.Class || properties.some((p) => p.flags & SymbolFlags.Method);
    return hasBehaviour
      ? []
      : [...checker.getTypeOfSymbol(properties), ...type.getIndexInfos().map((info) => info.valueType)];
  });

  function closure(type: Type, next: (type: Type) => readonly Type[]) {
    const found = new Set([type]);
    // Recursive generic types unfold without end.
    for (const item of found) if (found.size < 200) for (const part of next(item)) found.add(part);
    return [...found];
  }
  const searched = memoise((type) => closure(type, contents));
  const holds = memoise((type) => searched(type).some(typeNote));
  /** Also what the search cannot reach: the signatures of functions, and the type arguments of other containers. */
  const hidden = memoise((type: Type): readonly Type[] => {
    if (!type.isObjectType() || typeNote(type)) return [];
    const signatures = type.getCallSignatures().flatMap((s) => [s.getReturnType(), ...parameters(s)]);
    const isSearched = isPromise(type) || checker.isArrayLikeType(type);
    return [...signatures, ...(type.isTypeReference() && !isSearched ? checker.getTypeArguments(type) : [])];
  });
  const mentions = memoise((type) => closure(type, (t) => [...contents(t), ...hidden(t)]).some(typeNote));

  /** Why the defaults are not enough for a member, if they are not. */
  function doubt({ keys, receiver, signatures }: DeclaredMember) {
    const self = receiver && typeNote(receiver);
    const name = keys[0].slice(keys[0].indexOf(".") + 1);
    if (self?.frees?.includes(name)) return undefined;
    if (self && FREE.test(name) && signatures[0]?.parameters.length === 0) return "looks like a free method";
    for (const signature of signatures) {
      const [takes, gives] = [parameters(signature), signature.getReturnType()];
      const given = Boolean(self) || takes.some(mentions);
      if (!given && !mentions(gives)) continue;
      if (takes.some((type) => searched(type).some(isFunction))) return "takes a callback";
      if (given && searched(gives).some(isPromise)) return "returns a promise";
      if (searched(gives).some(isFunction)) return "returns a function";
      if (given && isUnknown(gives)) return "returns any";
      if (searched(gives).some((type) => hidden(type).some(mentions)))
        return "returns a container that is not searched";
      if (keys[0].endsWith(".constructor") && !typeNote(gives) && takes.some(holds)) return "may keep its arguments";
    }
  }

  // A default for all arguments is a decision too.
  const isNoted = (member: DeclaredMember) =>
    notes.defaults?.call?.rest !== undefined || member.keys.some((key) => patterns.some((p) => matchesKey(p, key)));
  const undecided = new Map<string, string>();
  for (const member of members.toSorted((a, b) => a.keys.length - b.keys.length)) {
    const why = isNoted(member) ? undefined : doubt(member);
    if (why === undefined) continue;
    // An inherited member is reported once, under its shortest line of keys.
    const { path, index } = member.signatures[0].declaration ?? {};
    const place = `${path} ${index} ${member.keys[0].split(".").at(-1)}`;
    if (!undecided.has(place)) undecided.set(place, `${member.keys[0]} ${why}`);
  }
  const missing = unknownNames(notes, declared).map(({ name }) => name);
  api.close();
  return { undecided: [...undecided.values()].sort(), missing, members: members.length };
}

function memoise<T>(compute: (type: Type) => T) {
  const known = new Map<number, T>();
  return (type: Type): T => {
    if (!known.has(type.id)) known.set(type.id, compute(type));
    return known.get(type.id)!;
  };
}
