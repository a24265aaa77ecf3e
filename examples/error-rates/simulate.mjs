// Writes claims.csv: simulated insurance claims, and a simulated fraud score with a planted bias.
import { writeFileSync } from "node:fs";
import { seededRandom } from "evenhand/testing";

const CLAIMS = 3000;
const FRAUD_RATE = 0.2;
/** What is added to the log odds of an honest claim by a woman aged 60 or more. */
const PLANTED_BIAS = 1.2;

const random = seededRandom("claims");
const normal = () => Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());

const rows = Array.from({ length: CLAIMS }, () => {
  const gender = random.next() < 0.45 ? "female" : "male";
  const age = 20 + random.integer(56);
  const isFraud = random.next() < FRAUD_RATE;
  const bias = !isFraud && gender === "female" && age >= 60 ? PLANTED_BIAS : 0;
  const score = 1 / (1 + Math.exp(-((isFraud ? 0.8 : -1.3) + bias + normal())));
  return [gender, age < 60 ? "under 60" : "60+", isFraud ? "yes" : "no", score.toFixed(3)].join(",");
});
writeFileSync(new URL("claims.csv", import.meta.url), `gender,age,fraud,score\n${rows.join("\n")}\n`);
