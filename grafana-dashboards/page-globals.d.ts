// The page loads dygraphs with a script element, as a global.
declare const Dygraph: typeof import("dygraphs").default & {
  PLUGINS: unknown[];
  Plugins: { Legend: unknown };
};
