// The text behind the code lens on a tool's header.

/** The argument that the server gives to `synsema.showApproval`. */
export interface Approval {
  name: string;
  /** A tool that does not load has none. */
  hash: string | null;
  /** Missing when the tool is in no toolbox, or the toolbox cannot be read. */
  digest?: string | null;
  state: string;
  ceiling: string[];
}

export function describe({ hash, digest, ceiling }: Approval): string {
  return [
    `Hash: ${hash ?? "none"}`,
    ...(digest ? [`Toolbox digest: ${digest}`] : []),
    ceiling.length === 0 ? "Can touch: nothing" : "Can touch:",
    ...ceiling.map((grant) => `  ${grant}`),
  ].join("\n");
}
