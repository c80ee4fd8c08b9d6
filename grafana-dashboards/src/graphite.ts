import type * as cog from "@grafana/grafana-foundation-sdk/cog";

interface GraphiteQuery extends cog.Dataquery {
  refId: string;
  target: string;
  /** The visual editor would rewrite what it does not understand. */
  textEditor: true;
  fromAnnotations?: true;
}

/** The SDK has no builder for Graphite. */
export const graphiteQuery = (
  fields: Pick<GraphiteQuery, "refId" | "target" | "fromAnnotations">,
): cog.Builder<GraphiteQuery> => ({
  build: () => ({ ...fields, textEditor: true, _implementsDataqueryVariant: () => {} }),
});
