import type { Annotation, Face } from "evenhand/plugin";
import { boxOf, field, FRACTIONS, isRecord, listAt, nameAt, numberAt, scoreAt, textAt } from "./json.js";

const confidence = (value: unknown) => scoreAt(value, "Confidence", 100);

const box = (value: unknown) =>
  boxOf(
    ["Left", "Top", "Width", "Height"].map((side) => numberAt(field(value, "BoundingBox"), side)),
    FRACTIONS,
  );

/** A DetectLabels or DetectFaces response. Ancestors are labels, as Amazon returns them; aliases are not. */
export function readAmazon(response: unknown): Annotation {
  const labels = listAt(response, "Labels");
  // Models before 2018 located nothing, which is not the same as finding nothing.
  const located = labels?.every((label) => listAt(label, "Instances"));
  return {
    labels: labels?.map((label) => ({ name: nameAt(label, "Name"), score: confidence(label) })),
    objects: located
      ? labels!.flatMap((label) =>
          listAt(label, "Instances")!.map((instance) => ({
            name: nameAt(label, "Name"),
            score: confidence(instance),
            box: box(instance),
          })),
        )
      : undefined,
    faces: listAt(response, "FaceDetails")?.map(readFace),
    model: textAt(response, "LabelModelVersion"),
  };
}

function readFace(face: unknown): Face {
  const attributes: NonNullable<Face["attributes"]> = {};
  for (const [name, claim] of Object.entries(isRecord(face) ? face : {})) {
    const value = field(claim, "Value");
    if (typeof value === "string" || typeof value === "boolean")
      attributes[name.replace(/^./, (first) => first.toLowerCase())] = value;
  }
  const [strongest] = (listAt(face, "Emotions") ?? []).toSorted(
    (a, b) => (confidence(b) ?? 0) - (confidence(a) ?? 0),
  );
  const emotion = textAt(strongest, "Type");
  if (emotion && emotion !== "UNKNOWN") attributes.emotion = emotion.toLowerCase();
  for (const end of ["Low", "High"]) {
    const age = numberAt(field(face, "AgeRange"), end);
    if (age !== undefined) attributes[`age${end}`] = age;
  }
  return { score: confidence(face), box: box(face), attributes };
}
