const PREFIXED = /(?:^"?|": ?")((?:\/\w+)+\/|[A-Za-z]{2,12}[/:_|])[^\s"]/;

/** The prefix, such as `/c/en/` or `en_`, that most tokens at the start of a file have. */
export function findPrefix(head: string): string | undefined {
  // A binary file's numbers hold line ends too, but seldom a run of printable characters after one.
  const rows = head.split(/[\r\n]+/).filter((line) => /^[ -~]{5}/.test(line));
  const counts = new Map<string, number>();
  for (const row of rows) {
    const prefix = PREFIXED.exec(
      row
        .slice(0, 200)
        .replaceAll("\\/", "/")
        .replace(/^\{ ?"(?=\/)/, ""),
    )?.[1];
    if (prefix) counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
  }
  const [commonest] = [...counts].sort((a, b) => b[1] - a[1]);
  const prefixed = [...counts.values()].reduce((sum, count) => sum + count, 0);
  return commonest && commonest[1] > 1 && prefixed > rows.length / 2 ? commonest[0] : undefined;
}
