/** Functions to call when the tests of the current file have ended. */
export const cleanUps = [];
