// @tsarc manual
import { autorelease, release, retain, retainCount } from "tsarc";
import { Probe, mark, nameOf } from "./probe.ts";

let a: Probe | undefined = new Probe("A");
mark(`count ${retainCount(a)}`);
mark(`retain returns ${nameOf(retain(a))}`);
retain(a);
mark(`count ${retainCount(a)}`);
release(a);
release(a);
mark(`count ${retainCount(a)}`);
release(a);
a = undefined;
retain(a);
autorelease(a);
release(a);
mark(`count of nil ${retainCount(a)}`);
