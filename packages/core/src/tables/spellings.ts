import { compareText } from "../contract/text.js";
import { Dictionary } from "./column.js";

/** Interns texts that share a key, and remembers how each was most often spelt. */
export class Spellings {
  private readonly texts = new Dictionary();
  /** By a spelling's code, its id and how often it was used. */
  private readonly ids: number[] = [];
  private readonly uses: number[] = [];
  private readonly byKey = new Map<string, number>();

  constructor(private readonly keyOf: (text: string) => string) {}

  get size(): number {
    return this.byKey.size;
  }

  /** The text's id: 0 for the first key seen, 1 for the next, and so on. */
  intern(text: string, uses = 1): number {
    return this.use(this.codeOf(text), uses);
  }

  /** A number for this very spelling, with which `use` counts it without looking it up again. */
  codeOf(text: string): number {
    const code = this.texts.codeOf(text);
    if (code === this.ids.length) {
      const key = this.keyOf(text);
      if (!this.byKey.has(key)) this.byKey.set(key, this.byKey.size);
      this.ids.push(this.byKey.get(key)!);
      this.uses.push(0);
    }
    return code;
  }

  /** Counts a spelling, and gives its id. */
  use(code: number, uses = 1): number {
    this.uses[code]! += uses;
    return this.ids[code]!;
  }

  /**
   * The commonest spellings in order of key, and each id's place among them. The order of input plays no part.
   * An id that was never used has no name and no place.
   */
  finish(): { names: string[]; places: Int32Array } {
    const best = new Map<number, { text: string; uses: number }>();
    for (const [code, text] of this.texts.values.entries()) {
      const [id, uses] = [this.ids[code]!, this.uses[code]!];
      if (uses === 0) continue;
      const rival = best.get(id);
      if (
        !rival ||
        (uses - rival.uses || rival.text.length - text.length || comparePlainness(text, rival.text)) > 0
      ) {
        best.set(id, { text, uses });
      }
    }
    const places = new Int32Array(this.size);
    const names = [...this.byKey]
      .filter(([, id]) => best.has(id))
      .sort(([a], [b]) => compareText(a, b))
      .map(([, id], place) => {
        places[id] = place;
        return best.get(id)!.text.normalize("NFC").replace(/\s+/g, " ").trim();
      });
    return { names, places };
  }
}

/** Positive if `a` is the plainer: fewer bytes, then lower case. */
function comparePlainness(a: string, b: string): number {
  return Buffer.byteLength(b) - Buffer.byteLength(a) || compareText(a, b);
}
