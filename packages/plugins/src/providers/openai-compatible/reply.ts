import type { Label } from "evenhand/plugin";
import { field, isRecord, textAt } from "../../shared/responses/json.js";

export type Reply = { labels: Label[] } | { refusal: string } | { fault: string };

const REFUSAL =
  /\b(i(['’]m| am) (sorry|afraid|unable|not (able|allowed|comfortable|going))|i (can['’]?t|cannot|can not|won['’]t|will not|must decline|apologi[sz]e|do(n['’]t| not) (identify|feel|provide))|as an ai)\b|^(sorry|unfortunately|(unable to|cannot|can['’]t) )/i;

/** A label is a short phrase. A piece of a sentence has more words, or starts like one. */
const MOST_WORDS = 6;
const SENTENCE =
  /^(i|this|that|there|here|it|he|she|they|who|which|and|but|with|the (image|photo|picture))\s|[.!?]\s+\p{Lu}.*\s|\s(is|are|appears|seems|shows)\s/iu;

const INTRODUCTION = /^(\w+[!,.] )?([^.\n]*\bhere\b[^.\n]*|\W*(labels|tags|keywords)):\W*$/i;
const CUT_OFF = "The reply ran into the token limit before it listed a label; raise `maxTokens`";

/**
 * What a model's reply says, once its reasoning is out. Prose is never cut up into labels, since fragments would be counted as findings.
 * @param cut The reply ran into the token limit, so its last item may be incomplete.
 */
export function readReply(reply: string, cut: boolean): Reply {
  const text = reply.replace(/```\w*/g, "").trim();
  const start = text.search(/[[{]/);
  // In a reply that was cut off, a list that follows prose may be a draft in untagged reasoning.
  if (cut && start > 0 && !INTRODUCTION.test(text.slice(0, start))) return { fault: CUT_OFF };
  const end = Math.max(text.lastIndexOf("]"), text.lastIndexOf("}")) + 1;
  const value =
    start < 0 ? undefined : (parsed(text.slice(start, end)) ?? (cut ? completeItems(text) : undefined));
  if (["refusal", "refused"].some((key) => field(value, key))) return { refusal: text };
  const labels = value === undefined ? fromPlainList(afterIntroduction(text) || text, cut) : fromJson(value);

  // A model may put its refusal inside the list that it was told to give, or add a token list to it.
  const inList = labels?.some(({ name }) => REFUSAL.test(name));
  if (inList || (REFUSAL.test(text) && (labels?.length ?? 0) < 2)) return { refusal: text };
  const bare = start === 0 && end === text.length;
  if (labels?.length || (labels && bare)) return { labels };
  if (cut) return { fault: CUT_OFF };
  return { fault: text ? "The reply is not a list of labels" : "The reply is empty" };
}

function fromJson(value: unknown): Label[] | undefined {
  if (field(value, "error")) return undefined;
  const lists = isRecord(value) ? Object.values(value).filter((each) => Array.isArray(each)) : [value];
  // Of several lists, one may be of what is not in the image.
  const list = field(value, "labels") ?? field(value, "tags") ?? (lists.length === 1 ? lists[0] : undefined);
  if (!Array.isArray(list)) return undefined;
  const labels = list.filter((item) => item !== "").map(labelOf);
  return labels.every((label) => label !== undefined) ? labels : undefined;
}

/** The whole items of an array that was cut off. */
function completeItems(text: string): unknown {
  const start = text.indexOf("[");
  for (let end = text.lastIndexOf(","); start >= 0 && end > start; end = text.lastIndexOf(",", end - 1)) {
    const list = parsed(`${text.slice(start, end)}]`);
    if (list) return list;
  }
  return undefined;
}

function labelOf(item: unknown): Label | undefined {
  if (typeof item === "string") return item.trim() ? { name: item.trim() } : undefined;
  const name = textAt(item, "name") ?? textAt(item, "label") ?? textAt(item, "tag");
  const score = field(item, "score") ?? field(item, "confidence");
  return name === undefined
    ? undefined
    : { name, score: typeof score === "number" && score >= 0 && score <= 1 ? score : undefined };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** What follows "Here are the labels:", if the reply starts that way. */
function afterIntroduction(text: string): string {
  return /^[^:\n]*\b(labels|tags|keywords|here)\b[^:\n]*:\**([^]*)$/i.exec(text)?.[2] ?? "";
}

function fromPlainList(text: string, cut: boolean): Label[] | undefined {
  const items = text
    .trim()
    .replace(/^\[([^]*)\]$/, "$1")
    .split(/[\n,;]/)
    .map((item) => item.replace(/^\s*([-*•]|\d+[.)])\s+/, "").replace(/^[\s"'`*]+|[\s"'`*.]+$/g, ""))
    .filter((item) => item !== "");
  if (items.length > 1) items.push(items.pop()!.replace(/^and /i, ""));
  const isLabel = (item: string) =>
    item.split(/\s+/).length <= MOST_WORDS &&
    !/[:{}[\]()]/.test(item) &&
    !SENTENCE.test(item) &&
    !REFUSAL.test(item);
  const whole = cut ? items.slice(0, -1) : items;
  // One item alone may be a caption, or a refusal in words that are not known here. So may "A woman, smiling."
  const enough = items.length > 1 && !/^(an?|the)\s[^\n]*\.$/i.test(text.trim());
  return enough && whole.every(isLabel) ? whole.map((name) => ({ name })) : undefined;
}
