// A draft for a package made by Embind. Who owns what is decided in C++, which the package does not ship.
import { type Declarations, type DeclaredMember, mentionsAny, typesWith, withSubtypes } from "./declarations.ts";
import { type Draft, type Entry, question } from "./print.ts";

export function isEmbindGlue(text: string): boolean {
  return text.includes("isAliasOf") && text.includes("deleteLater");
}

const HANDLE_METHODS = new Set(["delete", "deleteLater", "isDeleted", "isAliasOf", "clone"]);

/** The question that a member's declaration raises, if it is of a shape that often breaks the defaults. */
function questionAbout(member: DeclaredMember, handles: ReadonlySet<string>): Entry | undefined {
  const { key, name, owner, result } = member;
  if (owner === undefined || !handles.has(owner) || member.isStatic || HANDLE_METHODS.has(name)) return undefined;
  if (/^(dispose|destroy|free|release)$|And(Delete|Dispose|Destroy)$/.test(name) && !member.isProperty) {
    return question(key, "does it free its receiver?", { receiver: "consumed" }, {});
  }
  if (mentionsAny(result, handles) && (member.isProperty || /^(get|begin|find|at$)/.test(name))) {
    const text = "is the result the caller's to delete, or a pointer into the receiver?";
    return question(key, text, { result: "owned" }, { result: "dependent" });
  }
  if ([...result].some((type) => /^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/.test(type))) {
    return question(key, "is the array a view of the receiver's memory, or a copy?", { result: "view" }, {});
  }
  if (/^(set|add|attach)/.test(name) && member.parameters.some((mentions) => mentionsAny(mentions, handles))) {
    const args = member.parameters.map((each) => (mentionsAny(each, handles) ? "keptByReceiver" : "borrowed"));
    return question(key, "does the receiver keep a raw pointer to an argument?", { args }, {});
  }
  return undefined;
}

export function embindNotes(declarations: Declarations): Draft {
  const types = typesWith(declarations, "delete");
  const handles = withSubtypes(declarations, types);
  return {
    preface: [
      "A draft of API notes for an Embind package. Answer each QUESTION from the library's documentation or bindings,",
      "by putting one of its answers in place of the entry below it. Until then, using that member is a compile error.",
      "QUESTION: members that are not listed borrow their arguments and give results that the caller must delete.",
      "Does any of them return a raw pointer to something that the library owns, or keep one that it is given?",
    ],
    handle: [
      `is: (value) => typeof value.isAliasOf === "function",`,
      "free: (value) => value.delete(),",
      "freed: (value) => value.isDeleted(),",
      `frees: ${[...declarations.members.values()].some((each) => each.name === "deleteLater") ? `["delete", "deleteLater"]` : `["delete"]`},`,
    ],
    types: types.toSorted().map((name) => ({ name })),
    members: [...declarations.members.values()].flatMap((member) => questionAbout(member, handles) ?? []),
  };
}
