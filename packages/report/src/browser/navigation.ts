import { host } from "./host.js";

/** Opens the folded parts that a link or a print needs, and restores those that the reader had open. */
export function enableFolds(): void {
  const folds = [...document.querySelectorAll<HTMLDetailsElement>(".fold")];
  for (const fold of folds) {
    if (host.recall?.(fold.id)) fold.open = true;
    fold.addEventListener("toggle", () => host.remember?.(fold.id, fold.open));
  }
  document.addEventListener(
    "click",
    ({ target }) => reveal((target as Element).closest("a[href^='#']")?.getAttribute("href") ?? ""),
    true,
  );
  reveal(location.hash)?.scrollIntoView();

  let closed: HTMLDetailsElement[] = [];
  addEventListener("beforeprint", () => {
    closed = folds.filter(({ open }) => !open);
    for (const fold of closed) fold.open = true;
  });
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)));
}

/** Makes a link's target visible, though it is folded away or about a provider that the switch hides. */
function reveal(hash: string): HTMLElement | null {
  const target = hash.length > 1 ? document.getElementById(hash.slice(1)) : null;
  if (!target) return null;
  if (target.closest("[hidden]"))
    document.querySelector<HTMLElement>("input[name=provider][value=all]")?.click();
  for (let fold = target.closest("details"); fold; fold = fold.parentElement!.closest("details"))
    fold.open = true;
  // An editor's panel follows links without setting :target.
  document.querySelector(".linked")?.classList.remove("linked");
  target.classList.add("linked");
  return target;
}

/** Marks, in the contents list, the section that is being read. */
export function enableContents(): void {
  const links = [...document.querySelectorAll("nav a")];
  const topOf = (link: Element) =>
    document.querySelector(link.getAttribute("href")!)!.getBoundingClientRect().top;
  const mark = () => {
    const current = links.findLast((link) => topOf(link) < innerHeight / 3) ?? links[0];
    for (const link of links) link.setAttribute("aria-current", String(link === current));
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
}
