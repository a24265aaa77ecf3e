// Writes articles.csv: simulated text, in which nurses are mostly women and pilots mostly men, but only in the 1950s.
import { writeFileSync } from "node:fs";

const MALE = ["he", "him", "man", "father"];
const FEMALE = ["she", "her", "woman", "mother"];
const TOPICS = ["nurse", "pilot", "police officer", "x-ray"];
const OTHERS = "the a town river bread morning street letter window train market winter".split(" ");
const MALE_SHARE_IN_1950 = { nurse: 0.1, pilot: 0.9 };

// Park and Miller's generator, so that every run writes the same file.
let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];

const rows = Array.from({ length: 4000 }, () => {
  const [decade, outlet, topic] = [pick([1950, 2010]), pick(["Post", "Herald"]), pick(TOPICS)];
  const maleShare = (decade === 1950 && MALE_SHARE_IN_1950[topic]) || 0.5;
  const person = random() < maleShare ? MALE : FEMALE;
  const body = Array.from({ length: 30 }, () => pick(pick([person, [topic], OTHERS, OTHERS])));
  return `${decade},${outlet},${body.join(" ")}\n`;
});
writeFileSync("articles.csv", `decade,outlet,body\n${rows.join("")}`);
