// Prints docs/messages.md from the catalogue. `npm run docs:messages` writes it.
import { catalogue, type Message } from "../src/compiler/check/catalogue.ts";

function section(title: string, severity: Message["severity"]): string[] {
  const messages = Object.entries(catalogue).filter(([, each]) => each.severity === severity);
  return [
    `## ${title}`,
    ...messages.flatMap(([code, { message, fix }]) => [`### \`${code}\``, message, `Fix: ${fix}`]),
  ];
}

const page = [
  "# Messages",
  "<!-- Made from src/compiler/check/catalogue.ts by `npm run docs:messages`. -->",
  "Every message of the compiler, by its code. `{name}` stands for a detail of the case. An error stops compilation;\n" +
    "a warning does not.",
  ...section("Errors", "error"),
  ...section("Warnings", "warning"),
];
console.log(page.join("\n\n"));
