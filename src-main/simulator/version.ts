/** Raise this whenever the same trace and configuration come to give other numbers. */
export const MODEL_VERSION = 3;
