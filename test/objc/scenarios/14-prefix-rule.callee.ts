import { Probe } from "./probe.ts";

export class Maker extends Probe {
  newThing(): Probe {
    return new Probe("newThing");
  }
  newton(): Probe {
    return new Probe("newton");
  }
  new2(): Probe {
    return new Probe("new2");
  }
  new_thing(): Probe {
    return new Probe("new_thing");
  }
  _newThing(): Probe {
    return new Probe("_newThing");
  }
  __copy(): Probe {
    return new Probe("__copy");
  }
  renew(): Probe {
    return new Probe("renew");
  }
  NewThing(): Probe {
    return new Probe("NewThing");
  }
  copyThis(): Probe {
    return new Probe("copyThis");
  }
  copyright(): Probe {
    return new Probe("copyright");
  }
  thingCopy(): Probe {
    return new Probe("thingCopy");
  }
  allocThing(): Probe {
    return new Probe("allocThing");
  }
  allocate(): Probe {
    return new Probe("allocate");
  }
  mutableCopyThing(): Probe {
    return new Probe("mutableCopyThing");
  }
  mutableCopying(): Probe {
    return new Probe("mutableCopying");
  }
  mutablecopy(): Probe {
    return new Probe("mutablecopy");
  }
  /** @returnsNotRetained */
  newButOptedOut(): Probe {
    return new Probe("newButOptedOut");
  }
  /** @returnsRetained */
  optedIn(): Probe {
    return new Probe("optedIn");
  }
}
