import { compareText } from "../contract/text.js";

/** Interns texts that share a key, and remembers how each was most often spelt. */
export class Spellings {
  private readonly bySpelling = new Map<string, { id: number; uses: number }>();
  private readonly byKey = new Map<string, number>();

  constructor(private readonly keyOf: (text: string) => string) {}

  get size(): number {
    return this.byKey.size;
  }

  /** The text's id: 0 for the first key seen, 1 for the next, and so on. */
  intern(text: string, uses = 1): number {
    let entry = this.bySpelling.get(text);
    if (!entry) {
      const key = this.keyOf(text);
      if (!this.byKey.has(key)) this.byKey.set(key, this.byKey.size);
      entry = { id: this.byKey.get(key)!, uses: 0 };
      this.bySpelling.set(text, entry);
    }
    entry.uses += uses;
    return entry.id;
  }

  /** The commonest spellings in order of key, and each id's place among them. The order of input plays no part. */
  finish(): { names: string[]; places: Int32Array } {
    const best = new Map<number, { text: string; uses: number }>();
    for (const [text, { id, uses }] of this.bySpelling) {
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
