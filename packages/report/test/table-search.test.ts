import { expect, it } from "vitest";
import { findRows } from "../src/table-search.js";

const TABLE = {
  columns: [
    {
      name: "group",
      type: "string",
      names: [
        ["Female", "women"],
        ["Male", "men"],
      ],
    },
    { name: "share", type: "number", format: "percent" },
    { name: "gap", type: "number", decimals: 2 },
    { name: "n", type: "integer" },
  ],
  rows: [
    ["Female", 0.509, -0.4567, 1200],
    ["Male", 0.031, 0.46, 80],
    ["Élan_vital", null, null, 7],
  ],
};
const found = (query, order) => findRows(TABLE, query, order).map(([group]) => group);

it.each([
  ["50.9%", ["Female"]],
  ["0.46", ["Female", "Male"]],
  ["\u22120.46", ["Female"]],
  ["-0.456", ["Female"]],
  ["1,200", ["Female"]],
  ["1200", ["Female"]],
  ["Women", ["Female"]],
  ["female", ["Female"]],
  ["elan vital", ["Élan_vital"]],
  ["null", []],
])("finds %j", (query, groups) => expect(found(query)).toEqual(groups));

it("sorts text as it is shown, and puts empty cells last in either direction", () => {
  expect(found("", { column: 0, direction: 1 })).toEqual(["Élan_vital", "Male", "Female"]);
  expect(found("", { column: 2, direction: 1 })).toEqual(["Female", "Male", "Élan_vital"]);
  expect(found("", { column: 2, direction: -1 })).toEqual(["Male", "Female", "Élan_vital"]);
});
