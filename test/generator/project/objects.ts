// The compiled classes that the model's programs use. Each says when it dies.
import { Managed, type Copy, type Out, type Unretained, type Weak } from "tsarc";
import { see, serial } from "handles";

export class Item extends Managed {
  readonly name = serial();
  first?: Item;
  friend: Weak<Item>;
  second: Item | undefined = undefined;
  peer?: Unretained<Item>;
  copied?: Copy<Item>;

  copy(): Item {
    return new Item();
  }
  dealloc(): void {
    see("dealloc", this.name, "sees", this.friend?.name ?? 0);
  }
}

export class Special extends Item {
  third = new Item();

  override dealloc(): void {
    see("special", this.name);
  }
}

export class Faulty extends Special {
  constructor() {
    super();
    throw new Error("faulty");
  }
}

export type Ref = Item | undefined;

export function nothing(): Ref {
  return undefined;
}
export function holds(condition: boolean): boolean {
  return condition;
}
export function show(item: Ref): void {
  see("show", item?.name ?? 0);
}
export function fill(result: Out<Item>, value: Ref): void {
  result.value = value;
}
