// For Vitest, whose own loader serves `import` and leaves `require` to Node.
import { installRequireHooks } from "./require-hooks.ts";
import { Session } from "./session.ts";

installRequireHooks(new Session({ isGuest: true }));
