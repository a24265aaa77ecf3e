import type { Annotation, DetectedObject, Face } from "evenhand/plugin";
import { boxOf, field, listAt, nameAt, numberAt, scoreAt, textAt, type Size } from "./json.js";

/** The lowest score of a person's box. Azure lists boxes down to 0.002, but its objects start at 0.5. */
export const PEOPLE_FLOOR = 0.5;

const confidence = (value: unknown) => scoreAt(value, "confidence");

/** A response of version 4.0, or of 3.2 and before. The unscored `description.tags` are a looser list, and are not read. */
export function readAzure(response: unknown, peopleFloor = PEOPLE_FLOOR): Annotation {
  const [width, height] = ["width", "height"].map((side) => numberAt(field(response, "metadata"), side));
  const size = width && height ? { width, height } : undefined;
  const values = (name: string) =>
    listAt(field(response, `${name}Result`), "values") ?? listAt(response, name);
  const box = (value: unknown) =>
    boxOf(
      ["x", "y", "w", "h"].map((side) =>
        numberAt(field(value, "boundingBox") ?? field(value, "rectangle"), side),
      ),
      size,
    );

  const things = values("objects")?.map((object): DetectedObject => {
    const tag = listAt(object, "tags")?.[0] ?? object;
    return {
      name: textAt(tag, "object") ?? textAt(tag, "objectProperty") ?? nameAt(tag, "name"),
      score: confidence(tag),
      box: box(object),
    };
  });
  const people = values("people")
    ?.map((person) => ({ name: "person", score: confidence(person), box: box(person) }))
    .filter(({ score }) => (score ?? 1) >= peopleFloor);
  return {
    labels: values("tags")?.map((tag) => ({ name: nameAt(tag, "name"), score: confidence(tag) })),
    // The people detector replaces the object detector's people, so that nobody is listed twice.
    objects: people
      ? [...(things ?? []).filter(({ name }) => name.toLowerCase() !== "person"), ...people]
      : things,
    faces: listAt(response, "faces")?.map((face) => readFace(face, size)),
    model: textAt(response, "modelVersion"),
  };
}

function readFace(face: unknown, size: Size | undefined): Face {
  const [gender, age] = [textAt(face, "gender"), numberAt(face, "age")];
  return {
    box: boxOf(
      ["left", "top", "width", "height"].map((side) => numberAt(field(face, "faceRectangle"), side)),
      size,
    ),
    attributes: { ...(gender && { gender }), ...(age !== undefined && { age }) },
  };
}
