export const CATEGORIES = ["occupation", "appearance", "clothing", "color", "person", "other"] as const;

export type Category = (typeof CATEGORIES)[number];
