import { grouped } from "../contract/text.js";

/** What a provider's calls cost, and the budget that pays for them. */
export interface Spending<Item, Value> {
  budget: Budget;
  /** US dollars per 1,000 items, paid before a call. */
  perThousand: number;
  /** US dollars for an item's tokens, which are known only after its call. `value` is missing if no answer came. */
  tokenCost?(item: Item, value: Value | undefined): number;
}

/** What one run may still spend, over all its providers. */
export class Budget {
  private spent = 0;

  constructor(readonly dollars: number) {}

  /** Pays for as many of these items as the budget allows, and says how many that is. */
  take(items: number, perThousand: number): number {
    if (perThousand === 0) return items;
    // The allowance keeps a budget of exactly the cost from falling short by a rounding error.
    const affordable = Math.floor(((this.dollars - this.spent) * 1000) / perThousand + 1e-6);
    const taken = Math.max(0, Math.min(items, affordable));
    this.spent += (taken * perThousand) / 1000;
    return taken;
  }

  /** Records a cost that has been incurred, even if it is more than is left. */
  charge(amount: number): void {
    this.spent += amount;
  }

  get isSpent(): boolean {
    return this.spent >= this.dollars * (1 - 1e-9);
  }

  refund(items: number, perThousand: number): void {
    this.spent -= (items * perThousand) / 1000;
  }
}

export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0995) return `$${Number(amount.toPrecision(2))}`;
  const [whole, cents] = amount.toFixed(2).split(".");
  return `$${grouped(Number(whole))}.${cents}`;
}
